// Latency is a service that watches the request latencies of many hosts. It is sent lines of a host and
// its milliseconds, and answers with an alert for each change of regime and each surprising request.
//
//	go run ./examples/latency
//	printf 'web1 21\nweb1 19\nweb1 240\nweb1 260\nweb2 0.4\n' | curl --data-binary @- localhost:8080
package main

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"net/http"
	"time"
)

func main() {
	address := flag.String("listen", "localhost:8080", "the `address` to serve on")
	flag.Parse()
	w, err := newWatcher()
	if err != nil {
		log.Fatal(err)
	}
	server := http.Server{Addr: *address, Handler: handler(w), ReadTimeout: time.Minute}
	log.Printf("listening on %s", *address)
	log.Fatal(server.ListenAndServe())
}

func handler(w *watcher) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /", func(response http.ResponseWriter, request *http.Request) {
		const mostBytes = 1 << 20
		var alerts []alert
		lines := bufio.NewScanner(http.MaxBytesReader(response, request.Body, mostBytes))
		for lines.Scan() {
			var host string
			var milliseconds float64
			if _, err := fmt.Sscanln(lines.Text(), &host, &milliseconds); err != nil {
				alerts = append(alerts, alert{Kind: "refused", Detail: fmt.Sprintf("%q is not a host and a number", lines.Text())})
				continue
			}
			alerts = append(alerts, w.observe(host, milliseconds)...)
		}
		if err := lines.Err(); err != nil {
			alerts = append(alerts, alert{Kind: "refused", Detail: "the rest cannot be read: " + err.Error()})
		}
		response.Header().Set("Content-Type", "application/jsonl")
		for _, a := range alerts {
			json.NewEncoder(response).Encode(a) // it fails only if the client has gone
		}
	})
	return mux
}
