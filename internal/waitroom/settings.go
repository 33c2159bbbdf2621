package waitroom

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Settings are a room's rules.
type Settings struct {
	// Capacity is how many passes may be valid at once.
	Capacity int `json:"capacity"`
	// AdmitPerSecond limits the pace of admission. Nil leaves it to the capacity.
	AdmitPerSecond *float64 `json:"admitPerSecond,omitempty"`
	// PassSeconds is how long a pass holds its slot, from admission.
	PassSeconds int `json:"passSeconds"`
	// GraceSeconds is how long a holder who has no pass yet may stay silent.
	GraceSeconds int `json:"graceSeconds"`
	// MaxWaiting is the length of line at which joining is refused.
	MaxWaiting int `json:"maxWaiting"`
	// OpensAt is when admission begins. Those who join earlier are shuffled.
	OpensAt *time.Time `json:"opensAt,omitempty"`
	// Paused stops admission and keeps the line.
	Paused bool `json:"paused"`
	// Closed ends the waiting tickets and refuses new ones. Passes stay valid.
	Closed bool `json:"closed"`
	// RequireUser refuses tickets that name no user.
	RequireUser bool `json:"requireUser"`
	// RedirectURL is where the page sends an admitted buyer.
	RedirectURL string `json:"redirectUrl,omitempty"`
	// ShopURL is where the page links back to; see ShopLink.
	ShopURL string `json:"shopUrl,omitempty"`
}

// ShopLink returns ShopURL, or else the front page of the site in RedirectURL, or else nothing.
func (s Settings) ShopLink() string {
	checkout, err := url.Parse(s.RedirectURL)
	if s.ShopURL != "" || s.RedirectURL == "" || err != nil {
		return s.ShopURL
	}
	return checkout.Scheme + "://" + checkout.Host + "/"
}

// DefaultSettings lack only a capacity.
func DefaultSettings() Settings {
	return Settings{PassSeconds: 600, GraceSeconds: 60, MaxWaiting: 250_000}
}

// InvalidError is input that breaks a rule. Its text names the field.
type InvalidError string

func (e InvalidError) Error() string { return string(e) }

const (
	day          = 24 * 60 * 60
	maxURLBytes  = 2000
	maxUserBytes = 128
)

// A name goes into Redis hash tags, paths and metric labels as it is.
var roomName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`)

func checkName(name string) error {
	if !roomName.MatchString(name) {
		return InvalidError("room must be 1 to 64 letters, digits, '.', '_' or '-', and start with a letter or digit")
	}
	return nil
}

func checkUser(user string) error {
	if len(user) > maxUserBytes || !utf8.ValidString(user) || strings.ContainsRune(user, 0) {
		return InvalidError(fmt.Sprintf("userId must be at most %d bytes of UTF-8 without NUL", maxUserBytes))
	}
	return nil
}

func (s Settings) check() error {
	for _, field := range []struct {
		name        string
		value, most int
	}{
		{"capacity", s.Capacity, 1_000_000},
		{"passSeconds", s.PassSeconds, day},
		{"graceSeconds", s.GraceSeconds, day},
		{"maxWaiting", s.MaxWaiting, 10_000_000},
	} {
		if field.value < 1 || field.value > field.most {
			return InvalidError(fmt.Sprintf("%s must be between 1 and %d", field.name, field.most))
		}
	}
	if rate := s.AdmitPerSecond; rate != nil && !(*rate >= 0.001 && *rate <= 1_000_000) {
		return InvalidError("admitPerSecond must be between 0.001 and 1000000; leave it out for no limit, or pause the room to admit nobody")
	}
	if s.OpensAt != nil && (s.OpensAt.Year() < 2000 || s.OpensAt.Year() > 2200) {
		return InvalidError("opensAt must be between the years 2000 and 2200")
	}
	return cmp.Or(checkURL("redirectUrl", s.RedirectURL), checkURL("shopUrl", s.ShopURL))
}

func checkURL(name, address string) error {
	if address == "" {
		return nil
	}
	target, err := url.Parse(address)
	absolute := err == nil && (target.Scheme == "https" || target.Scheme == "http") && target.Host != ""
	if !absolute || len(address) > maxURLBytes || strings.ContainsFunc(address, unicode.IsControl) {
		return InvalidError(fmt.Sprintf("%s must be an absolute http or https address of at most %d bytes", name, maxURLBytes))
	}
	return nil
}
