package main

import (
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestAlerts(t *testing.T) {
	w, err := newWatcher()
	if err != nil {
		t.Fatal(err)
	}
	for _, exchange := range [][2]string{
		{"web1 21\nweb2 19\nweb2 90\nweb2 22\n", ""},
		{"web1 240\nweb2 18\nweb1 260\n", `{"host":"web1","kind":"change","detail":"healthy to slow"}` + "\n"},
		{"web2 0.4\n", `{"host":"web2","kind":"surprise","detail":"0.4 ms is unlike what came before"}` + "\n"},
		{"web1\n", `{"kind":"refused","detail":"\"web1\" is not a host and a number"}` + "\n"},
		{"web1 -1\nweb1 250\n", `{"host":"web1","kind":"refused","detail":"column \"ms\", row 3: -1 is not a number above 0 and up to 1e140, as the family lognormal needs"}` + "\n"},
	} {
		response := httptest.NewRecorder()
		handler(w).ServeHTTP(response, httptest.NewRequest("POST", "/", strings.NewReader(exchange[0])))
		if diff := cmp.Diff(exchange[1], response.Body.String()); diff != "" {
			t.Errorf("%q: %s", exchange[0], diff)
		}
	}
}
