package xlsx

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
)

const (
	saveAsXLSX     = "save it as an Excel workbook (.xlsx) or as CSV"
	heldPerXMLByte = 30 // full sheets of numbers peak at 18 to 26
)

// checkArchive refuses what excelize would misread, fail to explain, or need too much memory for.
func checkArchive(file *io.SectionReader, memory int64) error {
	start := make([]byte, 4)
	switch _, err := file.ReadAt(start, 0); {
	case err != nil && err != io.EOF:
		return fmt.Errorf("cannot be read: %w", err)
	case string(start) == "\xd0\xcf\x11\xe0":
		return errors.New("is protected by a password or is in the old format of .xls files; save it as .xlsx with no password")
	case !bytes.HasPrefix(start, []byte("PK")):
		return errors.New("is not an Excel workbook; if it is text, name it .csv, and else " + saveAsXLSX)
	}
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return fmt.Errorf("is cut short or damaged (%v); copy or save it again", err)
	}
	needed, hasWorkbook := 2*float64(file.Size()), false
	for _, part := range archive.File {
		hasWorkbook = hasWorkbook || path.Ext(part.Name) == ".xml" && strings.Contains(part.Name, "workbook")
		if needed += float64(part.UncompressedSize64); path.Ext(part.Name) == ".xml" {
			needed += (heldPerXMLByte - 1) * float64(part.UncompressedSize64)
		}
		if needed > float64(memory) {
			return errors.New("unzips to more than the memory allowed can hold; allow more, or save the sheet as CSV")
		}
		content, err := part.Open()
		if err == nil {
			_, err = io.Copy(io.Discard, content) // tests the checksum, which excelize ignores
		}
		if err != nil {
			return damaged(err)
		}
	}
	if !hasWorkbook {
		return errors.New("is a zip archive with no .xlsx workbook in it, as .ods, .xlsb and .npz files are; unzip it, or " + saveAsXLSX)
	}
	return nil
}

func damaged(cause any) error {
	return fmt.Errorf("is damaged: %v; copy or save it again", cause) // not wrapped, for it may be io.EOF
}
