package sheet

import (
	"fmt"
	"strings"
	"time"
)

// zoneHours are the abbreviations that have one meaning in exports. CST, CDT, IST, BST, AST and others have several.
var zoneHours = map[string]float64{
	"Z": 0, "UT": 0, "UTC": 0, "GMT": 0,
	"HST": -10, "AKST": -9, "AKDT": -8, "PST": -8, "PDT": -7, "MST": -7, "MDT": -6, "EST": -5, "EDT": -4, "BRT": -3,
	"WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "MET": 1, "MEST": 2, "MEZ": 1, "MESZ": 2, "EET": 2, "EEST": 3, "MSK": 3, "TRT": 3,
	"WAT": 1, "SAST": 2, "EAT": 3, "PKT": 5, "ICT": 7, "WIB": 7, "HKT": 8, "SGT": 8, "MYT": 8, "PHT": 8, "JST": 9, "KST": 9,
	"AWST": 8, "ACST": 9.5, "ACDT": 10.5, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13,
}

// zoneOffset returns how far ahead of UTC an abbreviation is. The shop's own meaning in that year comes first.
func zoneOffset(abbreviation string, year int, shop *time.Location) (time.Duration, error) {
	abbreviation = strings.ToUpper(abbreviation)
	for _, month := range [...]time.Month{time.January, time.July} {
		if name, seconds := time.Date(year, month, 1, 0, 0, 0, 0, shop).Zone(); name == abbreviation {
			return time.Duration(seconds) * time.Second, nil
		}
	}
	hours, known := zoneHours[abbreviation]
	if !known {
		return 0, fmt.Errorf("has the time zone %s, which has several meanings or none, and is not the shop's: write an offset such as -06:00 in its place", abbreviation)
	}
	return time.Duration(hours * float64(time.Hour)), nil
}
