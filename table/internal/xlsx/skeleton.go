package xlsx

const (
	declaration  = `<?xml version="1.0" encoding="UTF-8" standalone="yes"?>` + "\n"
	schemas      = "http://schemas.openxmlformats.org/"
	mainSpace    = `xmlns="` + schemas + `spreadsheetml/2006/main"`
	linkSpace    = schemas + "officeDocument/2006/relationships"
	linksStart   = `<Relationships xmlns="` + schemas + `package/2006/relationships">`
	contentTypes = "application/vnd.openxmlformats-officedocument.spreadsheetml."

	sheetPart = "xl/worksheets/sheet1.xml"

	// A date that turns up in a narrow column shrinks, where it would show as ####.
	timeStyleEnd = `fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1" applyAlignment="1"><alignment shrinkToFit="1"/></xf>`
)

// These attributes of cells refer to cellXfs below.
const (
	dateStyle    = ` s="1"`
	secondsStyle = ` s="2"`
	millisStyle  = ` s="3"`
)

// skeleton is all of a written workbook but its sheet.
var skeleton = []struct{ name, xml string }{
	{"[Content_Types].xml", `<Types xmlns="` + schemas + `package/2006/content-types">` +
		`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
		`<Default Extension="xml" ContentType="application/xml"/>` +
		`<Override PartName="/xl/workbook.xml" ContentType="` + contentTypes + `sheet.main+xml"/>` +
		`<Override PartName="/xl/styles.xml" ContentType="` + contentTypes + `styles+xml"/>` +
		`<Override PartName="/` + sheetPart + `" ContentType="` + contentTypes + `worksheet+xml"/></Types>`},

	{"_rels/.rels", linksStart +
		`<Relationship Id="rId1" Type="` + linkSpace + `/officeDocument" Target="xl/workbook.xml"/></Relationships>`},

	{"xl/workbook.xml", `<workbook ` + mainSpace + ` xmlns:r="` + linkSpace + `"><bookViews><workbookView/></bookViews>` +
		`<sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets></workbook>`},

	{"xl/_rels/workbook.xml.rels", linksStart +
		`<Relationship Id="rId1" Type="` + linkSpace + `/worksheet" Target="worksheets/sheet1.xml"/>` +
		`<Relationship Id="rId2" Type="` + linkSpace + `/styles" Target="styles.xml"/></Relationships>`},

	{"xl/styles.xml", `<styleSheet ` + mainSpace + `><numFmts count="3">` +
		`<numFmt numFmtId="164" formatCode="yyyy\-mm\-dd"/>` +
		`<numFmt numFmtId="165" formatCode="yyyy\-mm\-dd\ hh:mm:ss"/>` +
		`<numFmt numFmtId="166" formatCode="yyyy\-mm\-dd\ hh:mm:ss.000"/></numFmts>` +
		`<fonts count="1"><font><sz val="11"/><name val="Calibri"/><family val="2"/></font></fonts>` +
		`<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>` +
		`<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>` +
		`<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>` +
		`<cellXfs count="4"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>` +
		`<xf numFmtId="164" ` + timeStyleEnd + `<xf numFmtId="165" ` + timeStyleEnd + `<xf numFmtId="166" ` + timeStyleEnd + `</cellXfs>` +
		`<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`},
}
