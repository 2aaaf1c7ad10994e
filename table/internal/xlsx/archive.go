package xlsx

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
)

const saveAsXLSX = "save it as an Excel workbook (.xlsx) or as CSV"

// An archive is the zip file that holds a workbook's parts.
type archive struct {
	parts  map[string]*zip.File // by partKey
	memory int64
}

func partKey(name string) string {
	return strings.ToLower(path.Join("/", strings.ReplaceAll(name, `\`, "/")))
}

func openArchive(file *io.SectionReader, memory int64) (*archive, error) {
	start := make([]byte, 64)
	if _, err := file.ReadAt(start, 0); err != nil && err != io.EOF {
		return nil, fmt.Errorf("cannot be read: %w", err)
	}
	if bytes.HasPrefix(start, []byte("\xd0\xcf\x11\xe0")) {
		return nil, explainCompoundFile(file, start)
	}
	if !bytes.HasPrefix(start, []byte("PK")) {
		return nil, errors.New("is not an Excel workbook; if it is text, name it .csv, and else " + saveAsXLSX)
	}
	zipped, err := zip.NewReader(file, file.Size())
	if err != nil && err != zip.ErrInsecurePath { // no part becomes a file
		return nil, fmt.Errorf("is cut short or damaged (%w); copy or save it again", err)
	}
	a := &archive{map[string]*zip.File{}, memory}
	for _, part := range zipped.File {
		a.parts[partKey(part.Name)] = part
	}
	if !a.has("_rels/.rels") {
		return nil, explainOtherZip(zipped)
	}
	return a, nil
}

// explainCompoundFile tells an encrypted workbook from an old one by the first names in its directory.
func explainCompoundFile(file io.ReaderAt, header []byte) error {
	sector, sectorBits := int64(binary.LittleEndian.Uint32(header[48:])), header[30]
	directory := make([]byte, 4096)
	n, _ := file.ReadAt(directory, (sector+1)<<sectorBits)
	names := string(bytes.ReplaceAll(directory[:n], []byte{0}, nil)) // they are UTF-16
	if strings.Contains(names, "Encrypt") || strings.Contains(names, "DataSpaces") {
		return errors.New("is protected by a password; open it in Excel and save a copy without one")
	}
	return errors.New("is in Office's old format, as .xls files are; " + saveAsXLSX)
}

func explainOtherZip(zipped *zip.Reader) error {
	for _, part := range zipped.File {
		switch extension := strings.ToLower(path.Ext(part.Name)); {
		case part.Name == "content.xml":
			return errors.New("is an OpenDocument file, as .ods files are; " + saveAsXLSX)
		case extension == ".npy":
			return errors.New("is an archive of NumPy arrays (.npz); save one array with numpy.save")
		case extension == ".csv" || extension == ".tsv" || extension == ".txt" || extension == ".xlsx":
			return fmt.Errorf("is a zip archive that holds %q; unzip it first", part.Name)
		}
	}
	return errors.New("is a zip archive with no workbook in it; unzip it first")
}

func (a *archive) has(name string) bool { return a.parts[partKey(name)] != nil }

// open returns a part's bytes, which are no more than the archive says and end in a test of their checksum.
func (a *archive) open(name string) (io.Reader, error) {
	part := a.parts[partKey(name)]
	switch {
	case part == nil:
		return nil, damaged(fmt.Errorf("it lacks the part %q", name))
	case part.UncompressedSize64 > uint64(max(a.memory, 0)):
		return nil, fmt.Errorf("unzips to more than the memory allowed: %q alone has %.1f MB; allow more, or save the sheet as CSV",
			part.Name, float64(part.UncompressedSize64)/1e6)
	}
	content, err := part.Open()
	return content, damaged(err)
}

// spend counts a part that has been read against the memory that is left for others.
func (a *archive) spend(name string) { a.memory -= int64(a.parts[partKey(name)].UncompressedSize64) }

func (a *archive) unmarshal(name string, into any) error {
	content, err := a.open(name)
	if err != nil {
		return err
	}
	a.spend(name)
	return damaged(cmp.Or(xml.NewDecoder(content).Decode(into), drain(content)))
}

// A link leads from one part to another.
type link struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:",attr"` // such as worksheet or styles
	Target string `xml:",attr"`
}

// links returns a part's links, or those of the whole archive for the empty name.
func (a *archive) links(name string) ([]link, error) {
	folder, base := path.Split(name)
	var list struct{ Relationship []link }
	err := a.unmarshal(folder+"_rels/"+base+".rels", &list)
	for k := range list.Relationship {
		l := &list.Relationship[k]
		l.Type = path.Base(l.Type) // the rest differs between the strict and the usual dialect
		if !path.IsAbs(l.Target) {
			l.Target = path.Join(folder, l.Target)
		}
	}
	return list.Relationship, err
}

func target(links []link, linkType string) string {
	for _, l := range links {
		if l.Type == linkType {
			return l.Target
		}
	}
	return ""
}

// drain reads to the end of a part, where its checksum is tested.
func drain(content io.Reader) error {
	_, err := io.Copy(io.Discard, content)
	return err
}

func damaged(cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("is damaged: %v; copy or save it again", cause) // not wrapped, for it may be io.EOF
}
