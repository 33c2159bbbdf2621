package sheet

import (
	"bufio"
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"
)

var errXMLEnded = errors.New("its XML ends too soon")

// xmlScanner reads the tags of a workbook's part, and no more than a limit of bytes between two calls of resetLimit.
type xmlScanner struct {
	limit   int64
	limited io.LimitedReader
	decoder *xml.Decoder
	between []byte // the text before the last tag
}

func newXMLScanner(content io.Reader, limit int) *xmlScanner {
	s := &xmlScanner{limit: int64(limit), limited: io.LimitedReader{R: content, N: int64(limit)}}
	s.decoder = xml.NewDecoder(bufio.NewReaderSize(&s.limited, 64<<10))
	return s
}

func (s *xmlScanner) resetLimit() { s.limited.N = s.limit }

type xmlTag struct {
	name       string
	closing    bool
	attributes []xml.Attr
}

func (t xmlTag) opens(name string) bool  { return !t.closing && t.name == name }
func (t xmlTag) closes(name string) bool { return t.closing && t.name == name }

func (t xmlTag) attribute(name string) string {
	for _, attribute := range t.attributes {
		if attribute.Name.Local == name {
			return attribute.Value
		}
	}
	return ""
}

func (s *xmlScanner) next() (xmlTag, error) {
	for s.between = s.between[:0]; ; {
		token, err := s.decoder.RawToken()
		switch {
		case err != nil && s.limited.N <= 0:
			return xmlTag{}, errRowTooLong
		case errors.Is(err, io.EOF):
			return xmlTag{}, errXMLEnded
		case err != nil:
			return xmlTag{}, err
		}
		switch token := token.(type) {
		case xml.StartElement:
			return xmlTag{name: token.Name.Local, attributes: token.Attr}, nil
		case xml.EndElement:
			return xmlTag{name: token.Name.Local, closing: true}, nil
		case xml.CharData:
			s.between = append(s.between, token...)
		}
	}
}

// text returns what the element that was just opened holds.
func (s *xmlScanner) text() (string, error) {
	_, err := s.next()
	return string(s.between), err
}

// richText joins the runs of a text up to the end of the element, without the phonetic guides of Japanese.
func (s *xmlScanner) richText(element string) (string, error) {
	var text []byte
	for phonetic := false; ; {
		tag, err := s.next()
		switch {
		case err != nil || tag.closes(element):
			return unescape(string(text)), err
		case tag.name == "rPh":
			phonetic = !tag.closing
		case tag.closes("t") && !phonetic:
			text = append(text, s.between...)
		}
	}
}

// escaped is how a workbook writes a character that XML does not allow.
var escaped = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escaped.ReplaceAllStringFunc(text, func(escape string) string {
		code, _ := strconv.ParseUint(escape[2:6], 16, 16)
		return string(rune(code))
	})
}
