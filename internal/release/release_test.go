package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func folderWith(t *testing.T, paths ...string) string {
	tree, folder := fstest.MapFS{}, t.TempDir()
	for _, path := range paths {
		tree[path] = &fstest.MapFile{Data: []byte(path)}
	}
	if err := os.CopyFS(folder, tree); err != nil {
		t.Fatal(err)
	}
	return folder
}

func TestLicencesAreThoseOfTheLinkedFolders(t *testing.T) {
	want := []string{"LICENSE.txt", "NOTICE", "THIRD_PARTY_LICENSES/Cephes", "zstd/COPYING", "zstd/hash/LICENSE"}
	root := folderWith(t, append(want, "README.md", "license.go", "z/LICENSE", "zstd/other/LICENSE")...)
	found := must(component{root, []string{"zstd/hash"}}.licences())
	if diff := cmp.Diff(want, slices.Sorted(maps.Keys(found))); diff != "" {
		t.Error(diff)
	}
}

func TestAComponentWithoutALicenceIsRefused(t *testing.T) {
	root := folderWith(t, "NOTICE", "license.go", "hash/LICENSE")
	if _, err := (component{root, []string{"hash"}}).licences(); err == nil || !strings.Contains(err.Error(), "no licence") {
		t.Errorf("got %v", err)
	}
}

func TestArchivesHaveAFixedOrderAndTime(t *testing.T) {
	for system, want := range map[string][]string{
		"linux": {
			"hmm_1.2.3_linux_arm64.tar.gz",
			"hmm_1.2.3_linux_arm64/LICENSE -rw-r--r-- 2000 terms",
			"hmm_1.2.3_linux_arm64/hmm -rwxr-xr-x 2000 code",
		},
		"windows": {
			"hmm_1.2.3_windows_arm64.zip",
			"hmm_1.2.3_windows_arm64/LICENSE -rw-r--r-- 2000 terms",
			"hmm_1.2.3_windows_arm64/hmm.exe -rwxr-xr-x 2000 code",
		},
	} {
		b := build{"hmm", "1.2.3", system, "arm64"}
		name, data, err := b.pack(files{b.Executable(): []byte("code"), "LICENSE": []byte("terms")})
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, listing(name, bytes.NewReader(data))); diff != "" {
			t.Error(diff)
		}
	}
}

// listing returns an archive's name, and a line for each file in it.
func listing(name string, data *bytes.Reader) []string {
	lines := []string{name}
	add := func(path string, info os.FileInfo, file io.Reader) {
		lines = append(lines, fmt.Sprintf("%s %v %d %s", path, info.Mode(), info.ModTime().UTC().Year(), must(io.ReadAll(file))))
	}
	if strings.HasSuffix(name, ".zip") {
		for _, file := range must(zip.NewReader(data, data.Size())).File {
			add(file.Name, file.FileInfo(), must(file.Open()))
		}
		return lines
	}
	archive := tar.NewReader(must(gzip.NewReader(data)))
	for header, err := archive.Next(); err != io.EOF; header, err = archive.Next() {
		add(must(header, err).Name, header.FileInfo(), archive)
	}
	return lines
}
