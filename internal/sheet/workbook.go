package sheet

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
	"github.com/xuri/nfp"
)

// maxOutlineBytes limits each part of a workbook that is held in memory: the list of sheets, and the styles.
const maxOutlineBytes = 32 << 20

const (
	workbookPart = "xl/workbook.xml"
	linksPart    = "xl/_rels/workbook.xml.rels"
)

// workbook is what the cells of an .xlsx file refer to.
type workbook struct {
	parts    map[string]*zip.File // by name, in lower case
	sheets   []worksheet
	formats  []numberFormat // by style
	texts    sharedTexts
	from1904 bool
	// uncalculated is set by programs that leave formulas to the spreadsheet, and store 0 for each.
	uncalculated bool
}

type worksheet struct {
	name string
	part *zip.File
}

// numberFormat is as much of a cell's format as changes its meaning. Rounding and separators do not.
type numberFormat struct {
	time  bool
	zeros int // the width of a format such as 00000, in which codes keep their leading zeros
}

func (f *File) openWorkbook(content *io.SectionReader, options Options, score HeaderScore) error {
	archive, err := zip.NewReader(content, content.Size())
	if err != nil {
		return fmt.Errorf("it is a workbook or a zip archive that is damaged or cut short: %w", err)
	}
	book := &workbook{parts: map[string]*zip.File{}}
	for _, part := range archive.File {
		book.parts[strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/"))] = part
	}
	f.closers = append(f.closers, &book.texts)
	if err := book.refuseOtherArchives(); err != nil {
		return err
	}
	if err := book.readOutline(); err != nil {
		return fmt.Errorf("the workbook cannot be read: %w", err)
	}
	chosen, err := book.choose(options.Sheet)
	if err != nil {
		return err
	}
	// Each sheet of a workbook is a file of its own to the ledger.
	_, _ = io.WriteString(f.digest, chosen.name)
	return f.openSheet(book, chosen, options.Header, score)
}

func (b *workbook) refuseOtherArchives() error {
	switch {
	case b.parts[workbookPart] != nil && b.parts[linksPart] != nil:
		return nil
	case b.parts["xl/workbook.bin"] != nil:
		return errors.New("it is a binary Excel workbook (.xlsb): " + saveAgain)
	case b.parts["content.xml"] != nil:
		return errors.New("it is an OpenDocument file (.ods): " + saveAgain)
	case b.parts["index/document.iwa"] != nil:
		return errors.New("it is an Apple Numbers document: " + saveAgain)
	case b.parts["word/document.xml"] != nil:
		return errors.New("it is a Word document: " + export)
	}
	return errors.New("it is a zip archive, and no workbook: " + unpack)
}

// readOutline reads everything but the sheets' rows.
func (b *workbook) readOutline() error {
	outline, err := b.openOutline()
	if err != nil {
		return err
	}
	defer func() { _ = outline.Close() }()
	properties, propertiesErr := outline.GetWorkbookProps()
	calculation, calculationErr := outline.GetCalcProps()
	var links struct {
		Relationship []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:",attr"`
			Target string `xml:",attr"`
		}
	}
	linksErr := b.read(b.parts[linksPart], func(r io.Reader) error { return xml.NewDecoder(r).Decode(&links) })
	if err := errors.Join(propertiesErr, calculationErr, linksErr); err != nil {
		return err
	}
	b.from1904 = properties.Date1904 != nil && *properties.Date1904
	b.uncalculated = calculation.FullCalcOnLoad != nil && *calculation.FullCalcOnLoad
	b.formats = numberFormats(outline)

	sheetParts := map[string]*zip.File{}
	for _, link := range links.Relationship {
		name, absolute := strings.CutPrefix(strings.ToLower(link.Target), "/")
		if !absolute {
			name = path.Join("xl", name)
		}
		switch kind, part := path.Base(link.Type), b.parts[name]; {
		case kind == "worksheet" && part == nil:
			return fmt.Errorf("%s is missing", name)
		case kind == "worksheet":
			sheetParts[link.ID] = part
		case kind == "sharedStrings" && part != nil:
			if err := b.read(part, b.texts.load); err != nil {
				return err
			}
		}
	}
	for _, listed := range outline.WorkBook.Sheets.Sheet {
		if part := sheetParts[listed.ID]; part != nil { // a chart has none
			b.sheets = append(b.sheets, worksheet{listed.Name, part})
		}
	}
	return nil
}

// openOutline shows excelize only the small parts, since it holds in memory whatever it is given.
func (b *workbook) openOutline() (*excelize.File, error) {
	var small bytes.Buffer
	archive := zip.NewWriter(&small)
	for _, name := range []string{"_rels/.rels", workbookPart, linksPart, "xl/styles.xml"} {
		switch part := b.parts[name]; {
		case part == nil:
		case max(part.UncompressedSize64, part.CompressedSize64) > maxOutlineBytes:
			return nil, fmt.Errorf("%s is larger than the limit of %d MiB", name, maxOutlineBytes>>20)
		default:
			if err := archive.Copy(part); err != nil {
				return nil, err
			}
		}
	}
	if err := archive.Close(); err != nil {
		return nil, err
	}
	return excelize.OpenReader(&small)
}

func (b *workbook) read(part *zip.File, with func(io.Reader) error) error {
	content, err := part.Open()
	if err != nil {
		return err
	}
	return errors.Join(with(content), content.Close())
}

func numberFormats(outline *excelize.File) (formats []numberFormat) {
	if outline.Styles == nil || outline.Styles.CellXfs == nil {
		return nil
	}
	custom := map[int]numberFormat{}
	if listed := outline.Styles.NumFmts; listed != nil {
		for _, format := range listed.NumFmt {
			custom[format.NumFmtID] = customFormat(format.FormatCode)
		}
	}
	for _, style := range outline.Styles.CellXfs.Xf {
		id := 0
		if style.NumFmtID != nil {
			id = *style.NumFmtID
		}
		format, isCustom := custom[id]
		if !isCustom {
			// The built-in formats of dates and times: Western, East Asian and Thai.
			format.time = id >= 14 && id <= 22 || id >= 27 && id <= 36 || id >= 45 && id <= 47 || id >= 50 && id <= 58 || id >= 71 && id <= 81
		}
		formats = append(formats, format)
	}
	return formats
}

func customFormat(code string) numberFormat {
	if strings.Trim(code, "0") == "" {
		return numberFormat{zeros: len(code)}
	}
	parser := nfp.NumberFormatParser()
	sections := parser.Parse(code)
	isTime := func(token nfp.Token) bool { return token.TType == nfp.TokenTypeDateTimes }
	return numberFormat{time: len(sections) > 0 && slices.ContainsFunc(sections[0].Items, isTime)}
}

// choose returns the sheet of that name, or else the only one that has data.
func (b *workbook) choose(name string) (worksheet, error) {
	var (
		chosen worksheet
		filled []string
	)
	for _, sheet := range b.sheets {
		if name != "" && strings.EqualFold(sheet.name, name) {
			return sheet, nil
		}
	}
	for _, sheet := range b.sheets {
		err := b.read(sheet.part, func(r io.Reader) error { return newRowScanner(b, r).next(new(sheetRow)) })
		if err == nil {
			chosen, filled = sheet, append(filled, sheet.name)
		} else if !errors.Is(err, io.EOF) {
			return chosen, fmt.Errorf("sheet %q: %w", sheet.name, err)
		}
	}
	switch {
	case filled == nil:
		return chosen, errors.New("the workbook is empty")
	case name != "":
		return chosen, fmt.Errorf("it has no sheet %q; the sheets with data are %q", name, filled)
	case len(filled) > 1:
		return chosen, fmt.Errorf("the sheets %q all have data: name one with --sheet", filled)
	}
	return chosen, nil
}
