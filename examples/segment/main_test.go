package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestNewSentencesOfKnownWords(t *testing.T) {
	path, text := filepath.Join(t.TempDir(), "train.txt"), "我们 喜欢 图书馆 。\n他们 去 学校 。\n\n我 喜欢 学校 。\n他 去 图书馆 。\n"
	if err := os.WriteFile(path, []byte(strings.Repeat(text, 5)), 0o666); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := run(t.Context(), []string{path}, strings.NewReader("他们喜欢学校。\n\n我们去图 书馆。"), &out); err != nil || !strings.HasPrefix(out.String(), "他们 喜欢 学校 。\n\n我们 去 图 书") {
		t.Errorf("got %q and %v", out.String(), err)
	}
}

func TestCompare(t *testing.T) {
	if precision, recall := compare([][]string{{"a", "b", "a", "c"}}, [][]string{{"a", "ba", "c"}}); precision != 0.5 || recall != 2./3 {
		t.Errorf("got %v and %v", precision, recall)
	}
}
