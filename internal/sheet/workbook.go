package sheet

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/xuri/excelize/v2"
)

const (
	workbookPart = "xl/workbook.xml"
	linksPart    = "xl/_rels/workbook.xml.rels"
)

// workbook is what the cells of an .xlsx file refer to.
type workbook struct {
	limits   limits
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

func (f *File) openWorkbook(content *io.SectionReader, options Options, score HeaderScore) error {
	archive, err := zip.NewReader(content, content.Size())
	if err != nil {
		return fmt.Errorf("it is a workbook or a zip archive that is damaged or cut short: %w", err)
	}
	book := &workbook{limits: f.limits, parts: map[string]*zip.File{}}
	for _, part := range archive.File {
		book.parts[strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/"))] = part
	}
	f.closers = append(f.closers, &book.texts)
	if err := book.refuseOtherArchives(); err != nil {
		return err
	}
	if err := book.readMetadata(); err != nil {
		return fmt.Errorf("the workbook cannot be read: %w", err)
	}
	chosen, err := book.chooseSheet(options.Sheet)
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
		return errors.New("it is a binary Excel workbook (.xlsb): " + adviceSave)
	case b.parts["content.xml"] != nil:
		return errors.New("it is an OpenDocument file (.ods): " + adviceSave)
	case b.parts["index/document.iwa"] != nil:
		return errors.New("it is an Apple Numbers document: " + adviceSave)
	case b.parts["word/document.xml"] != nil:
		return errors.New("it is a Word document: " + adviceExport)
	}
	return errors.New("it is a zip archive, and no workbook: " + adviceUnpack)
}

// readMetadata reads everything but the sheets' rows.
func (b *workbook) readMetadata() error {
	metadata, err := b.openMetadata()
	if err != nil {
		return err
	}
	defer func() { _ = metadata.Close() }()
	properties, propertiesErr := metadata.GetWorkbookProps()
	calculation, calculationErr := metadata.GetCalcProps()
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
	b.formats = numberFormats(metadata)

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
			if err := b.read(part, func(r io.Reader) error { return b.texts.load(r, b.limits) }); err != nil {
				return err
			}
		}
	}
	for _, listed := range metadata.WorkBook.Sheets.Sheet {
		if part := sheetParts[listed.ID]; part != nil { // a chart has none
			b.sheets = append(b.sheets, worksheet{listed.Name, part})
		}
	}
	return nil
}

// openMetadata shows excelize only the small parts, since it holds in memory whatever it is given.
func (b *workbook) openMetadata() (*excelize.File, error) {
	var small bytes.Buffer
	archive := zip.NewWriter(&small)
	for _, name := range []string{"_rels/.rels", workbookPart, linksPart, "xl/styles.xml"} {
		switch part := b.parts[name]; {
		case part == nil:
		case max(part.UncompressedSize64, part.CompressedSize64) > uint64(b.limits.workbookPart):
			return nil, fmt.Errorf("%s is larger than %s", name, limitOf(b.limits.workbookPart))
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

// chooseSheet returns the sheet of that name, or else the only one that has data.
func (b *workbook) chooseSheet(name string) (worksheet, error) {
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
