package xlsx

import (
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"
)

// ErrSeveralSheets is wrapped by the error for a workbook in which a sheet must be chosen.
var ErrSeveralSheets = errors.New("has several sheets with values")

// A workbook is what all of a file's sheets share.
type workbook struct {
	*archive
	sheets      []sheet
	formats     []format // by the number of a cell's style
	shared      sharedStrings
	from1904    bool
	recalculate bool // its writer asks for every formula to be worked out again
}

type sheet struct {
	name   string
	hidden bool
	link
}

func (s sheet) hasCells() bool { return s.Type == "worksheet" }

func openWorkbook(a *archive) (*workbook, error) {
	links, err := a.links("")
	if err != nil {
		return nil, err
	}
	main := target(links, "officeDocument")
	if path.Ext(main) == ".bin" {
		return nil, errors.New("is a binary workbook (.xlsb); " + saveAsXLSX)
	}
	var listing struct {
		Sheets []struct {
			Name  string `xml:"name,attr"`
			State string `xml:"state,attr"`
			Link  string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
		Properties struct {
			From1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Calculation struct {
			OnLoad bool `xml:"fullCalcOnLoad,attr"`
		} `xml:"calcPr"`
	}
	if err := a.unmarshal(main, &listing); err != nil {
		return nil, err
	}
	if len(listing.Sheets) == 0 {
		return nil, errors.New("is an Office document with no sheets; copy its table into a workbook or a CSV file")
	}
	if links, err = a.links(main); err != nil {
		return nil, err
	}
	byID := map[string]link{}
	for _, l := range links {
		byID[l.ID] = l
	}
	w := &workbook{archive: a, from1904: listing.Properties.From1904, recalculate: listing.Calculation.OnLoad}
	for _, s := range listing.Sheets {
		l, ok := byID[s.Link]
		if !ok {
			return nil, damaged(fmt.Errorf("it lacks the sheet %q", s.Name))
		}
		w.sheets = append(w.sheets, sheet{string(unescape([]byte(s.Name))), s.State != "" && s.State != "visible", l})
	}
	if w.formats, err = readFormats(a, target(links, "styles")); err != nil {
		return nil, err
	}
	w.shared, err = readSharedStrings(a, target(links, "sharedStrings"))
	return w, err
}

func (w *workbook) visibleSheets() []sheet {
	return slices.DeleteFunc(slices.Clone(w.sheets), func(s sheet) bool { return s.hidden })
}

// choose finds a sheet by its name, or by its number among the tabs that Excel shows.
func (w *workbook) choose(name string) (sheet, error) {
	if name == "" {
		return w.onlySheet()
	}
	trimmed := strings.TrimSpace(name)
	if k := slices.IndexFunc(w.sheets, func(s sheet) bool { return s.name == name }); k >= 0 {
		return w.sheets[k], nil
	}
	if k := slices.IndexFunc(w.sheets, func(s sheet) bool { return strings.EqualFold(strings.TrimSpace(s.name), trimmed) }); k >= 0 {
		return w.sheets[k], nil
	}
	visible := w.visibleSheets()
	if number, err := strconv.Atoi(trimmed); err == nil && 1 <= number && number <= len(visible) {
		return visible[number-1], nil
	}
	return sheet{}, fmt.Errorf("has no sheet %q; its sheets are %s", name, listSheets(w.sheets))
}

func (w *workbook) onlySheet() (sheet, error) {
	var filled []sheet
	for _, s := range w.visibleSheets() {
		if !s.hasCells() {
			continue
		}
		r, err := w.rows(s)
		if err == nil {
			_, _, err = r.Next()
		}
		if err == nil {
			filled = append(filled, s)
		} else if err != io.EOF {
			return sheet{}, err
		}
	}
	switch len(filled) {
	case 0:
		return sheet{}, fmt.Errorf("has no values in any visible sheet; its sheets are %s", listSheets(w.sheets))
	case 1:
		return filled[0], nil
	}
	return sheet{}, fmt.Errorf("%w: %s", ErrSeveralSheets, listSheets(filled))
}

func listSheets(sheets []sheet) string {
	const most = 20
	var names []string
	for _, s := range sheets[:min(most, len(sheets))] {
		name := strconv.Quote(s.name)
		if s.hidden {
			name += " (hidden)"
		}
		names = append(names, name)
	}
	if len(sheets) > most {
		names = append(names, fmt.Sprintf("and %d more", len(sheets)-most))
	}
	return strings.Join(names, ", ")
}
