package sheet

import (
	"strings"
	"unicode"

	"golang.org/x/text/currency"
)

// moneyMarks are the words and lettered signs beside amounts, in lower case and without
// spaces or dots. Each has its currency, unless several share it.
var moneyMarks = map[string]string{
	"us$": "USD", "r$": "BRL", "ca$": "CAD", "cdn$": "CAD", "a$": "AUD", "au$": "AUD", "nz$": "NZD", "hk$": "HKD", "s$": "SGD", "nt$": "TWD",
	"mx$": "MXN", "jp¥": "JPY", "cn¥": "CNY", "円": "JPY", "원": "KRW", "zł": "PLN", "kč": "CZK", "ft": "HUF", "tl": "TRY", "rm": "MYR",
	"rp": "IDR", "грн": "UAH", "лв": "BGN", "đ": "VND", "c$": "", "kr": "", "元": "", "rs": "", "fr": "", "lei": "", "руб": "", "r": "",
}

// Currency returns the currency that an amount names, as 10.00 USD and R$ 10 do, or "". A bare sign names none.
func Currency(amount string) string {
	_, code := cutMoneyMarks(strings.Trim(amount, "-−()"))
	return code
}

// cutMoneyMarks takes off what says that a number is money. Other words stay, for the rules to reject.
func cutMoneyMarks(text string) (rest, code string) {
	inMark := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsSpace(r) || unicode.Is(unicode.Sc, r) }
	rest = strings.TrimLeftFunc(text, inMark)
	before, known := moneyMark(text[:len(text)-len(rest)])
	if !known {
		return text, ""
	}
	// The dot of "kr. 10" and "Rs.10" is no decimal point, as that of "$.50" is.
	if mark := text[:len(text)-len(rest)]; strings.TrimRightFunc(mark, unicode.IsLetter) != mark {
		rest = strings.TrimSpace(strings.TrimPrefix(rest, "."))
	}
	number := strings.TrimRightFunc(rest, inMark)
	if dotless := strings.TrimSuffix(rest, "."); strings.TrimRightFunc(dotless, unicode.IsLetter) != dotless {
		number = strings.TrimRightFunc(dotless, inMark)
	}
	after, known := moneyMark(rest[len(number):])
	switch {
	case !known || before != "" && after != "" && before != after:
		return text, ""
	case before != "":
		return number, before
	}
	return number, after
}

func moneyMark(mark string) (code string, known bool) {
	letters := strings.TrimFunc(mark, func(r rune) bool { return !unicode.IsLetter(r) })
	if letters == "" {
		return "", true
	}
	if unit, err := currency.ParseISO(letters); err == nil {
		return unit.String(), true
	}
	code, known = moneyMarks[strings.ToLower(strings.TrimSuffix(strings.Join(strings.Fields(mark), ""), "."))]
	return code, known
}
