package sheet_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/shelfrank/shelfrank/internal/sheet"
)

// Styles of the workbook that storedWorkbook writes.
const styles = `<styleSheet><numFmts>
	<numFmt numFmtId="164" formatCode="dd\.mm\.yyyy"/><numFmt numFmtId="165" formatCode="#,##0\ &quot;days&quot;;[Red]0"/>
	<numFmt numFmtId="166" formatCode="00000"/><numFmt numFmtId="167" formatCode="[$€-407]\ #,##0.0"/></numFmts>
	<cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="164"/><xf numFmtId="165"/><xf numFmtId="166"/><xf numFmtId="167"/><xf numFmtId="11"/></cellXfs></styleSheet>`

// storedWorkbook has exactly that XML, as other programs than excelize write it.
func storedWorkbook(properties, texts, worksheet string) []byte {
	const (
		main  = `xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"`
		types = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
		links = `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">`
	)
	return zipped(map[string]string{
		"_rels/.rels":     links + `<Relationship Id="a" Type="` + types + `/officeDocument" Target="xl/workbook.xml"/></Relationships>`,
		"xl/workbook.xml": `<workbook ` + main + ` xmlns:r="` + types + `">` + properties + `<sheets><sheet name="Sales" sheetId="1" r:id="a"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels": links + `<Relationship Id="a" Type="` + types + `/worksheet" Target="/xl/worksheets/a.xml"/>` +
			`<Relationship Id="b" Type="` + types + `/sharedStrings" Target="sharedStrings.xml"/></Relationships>`,
		"xl/styles.xml":        strings.Replace(styles, ">", " "+main+">", 1),
		"xl/sharedStrings.xml": `<sst><si><t>id</t></si><si><t>note</t></si>` + texts + `</sst>`,
		"xl/worksheets/a.xml":  `<worksheet><sheetData><row><c t="s"><v>0</v></c><c t="s"><v>1</v></c></row>` + worksheet,
	})
}

const sheetEnd = `</sheetData></worksheet>`

func TestWorkbookCellsHaveTheirStoredValues(t *testing.T) {
	const texts = `<si><r><t>東</t></r><r><t xml:space="preserve">京 &amp;_x000D_co </t></r><rPh><t>トウキョウ</t></rPh></si>`
	const uncalculated = "column \"id\" has a formula that was never calculated: open the workbook in a spreadsheet, recalculate and save it"
	for _, c := range []struct{ properties, cells, want string }{
		{"", `<c s="1"><v>45719.999988425923</v></c>`, "2025-03-03 23:59:59|"},
		{"", `<c s="2"><v>45719</v></c>`, "2025-03-03|"},
		{`<workbookPr date1904="1"/>`, `<c s="2"><v>44257.5</v></c>`, "2025-03-03 12:00:00|"},
		{"", `<c s="1"><v>0.75</v></c>`, "18:00:00|"},
		{"", `<c t="d"><v>2025-03-03T10:00:00</v></c>`, "2025-03-03T10:00:00|"},
		{"", `<c s="3"><v>1234.56</v></c>`, "1234.56|"},
		{"", `<c s="5"><v>19.899999999999999</v></c>`, "19.9|"},
		{"", `<c><v>0.30000000000000004</v></c>`, "0.3|"},
		{"", `<c s="4"><v>123</v></c>`, "00123|"},
		{"", `<c s="6"><v>4.006381333931E+12</v></c>`, "4006381333931|"},
		{"", `<c><v>123456789012345000</v></c>`, "1.2345678901234499E+17|"},
		{"", `<c t="b"><v>1</v></c>`, "true|"},
		{"", `<c t="s"><v>2</v></c>`, "東京 &\rco|"},
		{"", `<c t="inlineStr"><is><t>007</t></is></c>`, "007|"},
		{"", `<c><f>2*3</f><v>6</v></c>`, "6|"},
		{"", `<c><f>2*0</f><v>0</v></c>`, "0|"},
		{"", `<c t="str"><f>"a"</f><v>a</v></c><c t="str"><f>""</f><v></v></c>`, "a|"},
		{"", `<c><f>2*3</f><v/></c>`, uncalculated},
		{`<calcPr fullCalcOnLoad="1"/>`, `<c><f>2*3</f><v>0</v></c>`, uncalculated},
		{"", `<c t="e"><v>#N/A</v></c>`, "column \"id\" holds the error #N/A"},
		{"", `<c><v>1</v></c><c t="e"><v>#N/A</v></c><c r="F2"><v>9</v></c>`, "1|"},
		{"", `<c r="B2"><v>1</v></c>`, "|1"},
	} {
		expectRows(t, storedWorkbook(c.properties, texts, "<row>"+c.cells+"</row>"+sheetEnd), "id|note", "2 "+c.want)
	}
}

func TestWorkbookThatWouldLoseRowsIsRefused(t *testing.T) {
	const rows = `<row><c><v>1</v></c></row><row><c r="B3"><v>2</v></c></row>`
	merged := func(cells string) string {
		return rows + `</sheetData><mergeCells><mergeCell ref="` + cells + `"/></mergeCells></worksheet>`
	}
	expectRefusal(t, storedWorkbook("", "", rows), "damaged after row 3")
	expectRefusal(t, storedWorkbook("", "", rows+`<row><c t="s"><v>7</v></c></row>`+sheetEnd), "damaged after row 3")
	expectRefusal(t, storedWorkbook("", "", rows+sheetEnd)[:500], "cut short")
	expectRefusal(t, storedWorkbook("", "", merged("A2:A3")), "A2:A3 (id) are merged")
	expectRows(t, storedWorkbook("", "", merged("B2:B3")), "id|note", "2 1|", "3 |2")
}

func TestWorkbookLimitsCountAfterDecompression(t *testing.T) {
	text := func(size int) string { return "<t>" + strings.Repeat("x", size) + "</t>" }
	const tooLong = "the row after row 1 is longer than the limit of 16 KiB"
	expectRefusal(t, storedWorkbook("", "", `<row><c t="inlineStr"><is>`+text(17<<10)+`</is></c></row>`+sheetEnd), tooLong)
	expectRefusal(t, storedWorkbook("", "<si>"+text(1<<10)+"</si>", "<row>"+strings.Repeat(`<c t="s"><v>2</v></c>`, 17)+"</row>"+sheetEnd), tooLong)
	expectRefusal(t, storedWorkbook("", "<si>"+text(17<<10)+"</si>", sheetEnd), "a text is longer than the limit of 16 KiB")
	expectRefusal(t, storedWorkbook(strings.Repeat(" ", 33<<10), "", sheetEnd), "larger than the limit of 32 KiB")

	// Texts that do not fit in memory come back from the scratch file.
	texts := strings.Repeat("<si>"+text(9<<10)+"</si>", 2) + "<si><t>late</t></si><si><t>last</t></si>"
	expectRows(t, storedWorkbook("", texts, `<row><c t="s"><v>5</v></c><c t="s"><v>4</v></c></row>`+sheetEnd), "id|note", "2 last|late")
}

func TestSheetIsChosenOnlyIfNoOtherHasData(t *testing.T) {
	book := excelize.NewFile()
	fill := func(name string) []byte {
		must(book.NewSheet(name))
		for cell, row := range map[string][]any{"A1": {"Sales of " + name}, "A3": {"id", "month"}, "A5": {1, name}, "A6": {"id", "month"}} {
			must(0, book.SetSheetRow(name, cell, &row))
		}
		return must(book.WriteToBuffer()).Bytes()
	}
	expectRows(t, fill("March"), "id|month", "5 1|March")
	both := fill("April")
	expectRefusal(t, both, `the sheets ["March" "April"] all have data: name one with --sheet`)
	for name, want := range map[string]string{"april": "5 1|April", "May": `no sheet "May"; the sheets with data are ["March" "April"]`} {
		if got := fmt.Sprint(read(both, sheet.Options{Sheet: name})); !strings.Contains(got, want) {
			t.Errorf("--sheet %s: got %s, want %s", name, got, want)
		}
	}
}
