package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"cmp"
	"compress/gzip"
	"io"
	"io/fs"
	"maps"
	"slices"
	"time"
)

// Every file has this time, so that the same inputs give the same bytes.
var fixedTime = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

type entry struct {
	path string
	mode fs.FileMode
	data []byte
}

func (b build) archive() (name string, data []byte, _ error) {
	contents, err := b.contents()
	if err != nil {
		return "", nil, err
	}
	return b.pack(contents)
}

// pack puts the files in a folder with the archive's name.
func (b build) pack(contents files) (name string, data []byte, _ error) {
	var entries []entry
	for _, path := range slices.Sorted(maps.Keys(contents)) {
		mode := fs.FileMode(0o644)
		if path == b.Executable() {
			mode = 0o755
		}
		entries = append(entries, entry{b.name() + "/" + path, mode, contents[path]})
	}
	extension, write := ".tar.gz", writeTarGzip
	if b.OS == "windows" {
		extension, write = ".zip", writeZip
	}
	var archive bytes.Buffer
	err := write(&archive, entries)
	return b.name() + extension, archive.Bytes(), err
}

func writeTarGzip(w io.Writer, entries []entry) error {
	compressed := gzip.NewWriter(w)
	archive := tar.NewWriter(compressed)
	for _, e := range entries {
		if err := archive.WriteHeader(&tar.Header{Name: e.path, Mode: int64(e.mode), Size: int64(len(e.data)), ModTime: fixedTime}); err != nil {
			return err
		}
		if _, err := archive.Write(e.data); err != nil {
			return err
		}
	}
	return cmp.Or(archive.Close(), compressed.Close())
}

func writeZip(w io.Writer, entries []entry) error {
	archive := zip.NewWriter(w)
	for _, e := range entries {
		header := &zip.FileHeader{Name: e.path, Method: zip.Deflate, Modified: fixedTime}
		header.SetMode(e.mode)
		file, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := file.Write(e.data); err != nil {
			return err
		}
	}
	return archive.Close()
}
