package upgrade_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"mime"
	"regexp"
	"slices"
	"strings"

	"github.com/shelfrank/shelfrank/internal/testenv"
)

// documentedHeaders must still be sent wherever the release sent them.
var documentedHeaders = []string{"Cache-Control", "ETag", "RateLimit-Limit", "RateLimit-Remaining", "RateLimit-Reset", "Retry-After"}

// answer is what a request, a command or a query gave.
type answer struct {
	Question  string          `json:"question"`
	Status    int             `json:"status,omitempty"` // of HTTP, or of a command's exit
	MediaType string          `json:"mediaType,omitempty"`
	Headers   []string        `json:"headers,omitempty"`
	JSON      json.RawMessage `json:"json,omitempty"`
	CSV       string          `json:"csv,omitempty"`
}

// checker asks a shop questions, and compares the answers with the released ones or records them.
type checker struct {
	*shop
	recording bool
	released  map[string]answer // by question, until it is asked
	recorded  bytes.Buffer
	stage     string
	api       *testenv.Process
	values    map[string]string // of the {names} in questions, which differ from run to run
}

func newChecker(s *shop, folder string, recording bool) *checker {
	c := &checker{shop: s, recording: recording, released: map[string]answer{}, values: map[string]string{"yesterday": s.RecentDay}}
	if !recording {
		for line := range bytes.Lines(s.read(folder, "answers.jsonl")) {
			var a answer
			s.must(json.Unmarshal(line, &a))
			c.released[a.Question] = a
		}
	}
	return c
}

// finish writes what was recorded, or reports the released answers that nothing was compared with.
func (c *checker) finish(folder string) {
	if c.recording {
		c.write(folder, "answers.jsonl", c.recorded.Bytes())
	}
	for question := range c.released {
		c.t.Errorf("%s: never asked", question)
	}
}

// begin starts a stage with a new API replica, which has read all that was booked before.
func (c *checker) begin(stage string) {
	if c.api != nil {
		c.api.Kill()
	}
	c.stage, c.api = stage, c.ReadyAPI()
}

func (c *checker) fill(question string) string {
	for name, value := range c.values {
		question = strings.ReplaceAll(question, "{"+name+"}", value)
	}
	return question
}

var firstEventData = regexp.MustCompile(`(?m)^event: queue\ndata: (.*)`)

// request sends "METHOD PATH BODY" with the key of that name, or with none.
func (c *checker) request(level strictness, key, request string) answer {
	c.t.Helper()
	method, rest, _ := strings.Cut(c.fill(request), " ")
	path, body, _ := strings.Cut(rest, " ")
	got := testenv.Send(c.t, method, c.api.URL+path, c.Keys[key], body)
	a := answer{Question: fmt.Sprintf("%s (%s key)", request, cmp.Or(key, "no")), Status: got.Status}
	a.Headers = slices.DeleteFunc(slices.Clone(documentedHeaders), func(name string) bool { return got.Header.Get(name) == "" })
	switch a.MediaType, _, _ = mime.ParseMediaType(got.Header.Get("Content-Type")); a.MediaType {
	case "application/json":
		a.JSON = json.RawMessage(got.Body)
	case "text/csv":
		a.CSV = got.Body
	case "text/event-stream":
		if data := firstEventData.FindStringSubmatch(got.Body); data != nil {
			a.JSON = json.RawMessage(data[1])
		}
	}
	c.check(level, a)
	return a
}

// remember keeps a field of an answer's data for the questions that follow.
func (c *checker) remember(name string, a answer, field string) {
	c.t.Helper()
	var body struct{ Data map[string]any }
	c.must(json.Unmarshal(a.JSON, &body))
	c.values[name] = fmt.Sprint(body.Data[field])
}

func (c *checker) command(level strictness, command string) {
	c.t.Helper()
	out, status := c.try(strings.Fields(c.fill(command))...)
	a := answer{Question: "shelfrank " + command, Status: status}
	if strings.HasSuffix(command, "--format csv") {
		a.CSV = out
	} else if strings.HasSuffix(command, "--format json") {
		a.JSON = json.RawMessage(out)
	}
	c.check(level, a)
}

func (c *checker) query(query string) {
	c.t.Helper()
	c.check(sameValues, answer{Question: query, JSON: json.RawMessage(c.rows(query))})
}

func (c *checker) check(level strictness, today answer) {
	c.t.Helper()
	today.Question = c.stage + ": " + today.Question
	if level == statusOnly {
		today.JSON, today.CSV = nil, ""
	}
	if c.recording {
		encoder := json.NewEncoder(&c.recorded)
		encoder.SetEscapeHTML(false)
		today.JSON = c.nameYesterday(today.JSON)
		c.must(encoder.Encode(today))
		return
	}
	released, found := c.released[today.Question]
	if !found {
		return // the question is newer than this release
	}
	delete(c.released, today.Question)

	var faults []string
	switch {
	case today.Status != released.Status || today.MediaType != released.MediaType:
		faults = append(faults, fmt.Sprintf("was %d %s and is %d %s: %s", released.Status, released.MediaType, today.Status, today.MediaType, today.JSON))
	case len(released.JSON) > 0:
		faults = compareJSON(string(released.JSON), string(c.nameYesterday(today.JSON)), level)
	case released.CSV != "":
		faults = compareCSV(released.CSV, today.CSV, level)
	}
	for _, name := range released.Headers {
		if !slices.Contains(today.Headers, name) {
			faults = append(faults, "the header "+name+" is missing")
		}
	}
	if len(faults) > 0 {
		c.t.Errorf("%s\n\t%s", today.Question, strings.Join(faults, "\n\t"))
	}
}

// nameYesterday replaces the date of the recent day, alone or in a shop time. Stored times are in UTC, and stay.
func (c *checker) nameYesterday(text []byte) []byte {
	return regexp.MustCompile(c.RecentDay+`("|T\d\d:00:00\+09:00)`).ReplaceAll(text, []byte("{yesterday}$1"))
}
