// Package deadletters gives rejected events another try.
package deadletters

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/importer"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/records"
)

// Replayer replays dead letters. A letter is removed in the transaction that books its event,
// so it counts once however many replays run.
type Replayer struct {
	Ledger  *ledger.Ledger
	Decoder records.Decoder
}

// Outcome says what became of the letters.
type Outcome struct {
	Replayed   int            `json:"replayed"`   // letters that are gone
	Counted    int            `json:"counted"`    // of their events
	Duplicates int            `json:"duplicates"` // of their events
	Stayed     int            `json:"stayed"`
	Reasons    map[string]int `json:"reasons"` // why letters stayed
}

const maxReasons = 20

func (o *Outcome) stay(reason string) {
	if o.Reasons[reason] == 0 && len(o.Reasons) >= maxReasons {
		reason = "other reasons"
	}
	o.Stayed++
	o.Reasons[reason]++
}

// Replay tries the letters that the filter matches now, the oldest first.
func (r Replayer) Replay(ctx context.Context, filter ledger.LetterFilter) (Outcome, error) {
	outcome := Outcome{Reasons: map[string]int{}}
	present, err := r.Ledger.CountLetters(ctx, filter)
	if err != nil {
		return outcome, err
	}
	for after := int64(0); ; {
		letters, err := r.Ledger.LettersAfter(ctx, filter, after, present.LastID)
		if err != nil || len(letters) == 0 {
			return outcome, err
		}
		if other := slices.IndexFunc(letters, func(l ledger.StoredLetter) bool { return l.Source != letters[0].Source }); other > 0 {
			letters = letters[:other]
		}
		// If another replay has taken some of these letters, the batch is fenced, and those that are left are read again.
		if err := r.replay(ctx, letters, &outcome); err == nil {
			after = letters[len(letters)-1].ID
		} else if !errors.Is(err, ledger.ErrFenced) {
			return outcome, err
		}
	}
}

// replay books the letters of one source.
func (r Replayer) replay(ctx context.Context, letters []ledger.StoredLetter, outcome *Outcome) (err error) {
	batch, add := r.Ledger.NewBatch(ledger.Kafka), r.addRecord
	if source := letters[0].Source; source != ledger.Kafka {
		add = r.addRow
		if batch, err = (&importer.Importer{Pool: r.Ledger.Pool(), Ledger: r.Ledger}).Amend(ctx, source); err != nil {
			return err
		}
	}
	var reasons []string
	for _, letter := range letters {
		if reason, err := add(ctx, letter, batch); err != nil {
			return err
		} else if reason != "" {
			reasons = append(reasons, reason)
		} else {
			batch.Revive(letter.ID)
		}
	}
	if revived := len(letters) - len(reasons); revived > 0 {
		result, err := r.Ledger.Book(ctx, batch)
		switch half, refused := len(letters)/2, ledger.Unbookable(err) || ledger.WorkedTooLong(err); {
		case refused && half > 0:
			// One letter that the ledger refuses must not keep the others from counting.
			if err := r.replay(ctx, letters[:half], outcome); err != nil {
				return err
			}
			return r.replay(ctx, letters[half:], outcome)
		case refused:
			outcome.stay(err.Error())
			return nil
		case err != nil:
			return err
		}
		outcome.Replayed, outcome.Counted, outcome.Duplicates = outcome.Replayed+revived, outcome.Counted+result.Counted, outcome.Duplicates+result.Duplicates
		for _, part := range slices.Concat(batch.Rejected(), result.Refused) {
			reasons = append(reasons, part.Reason)
		}
	}
	for _, reason := range reasons {
		outcome.stay(reason)
	}
	return nil
}

// addRecord adds a Kafka record's events to batch, or says why its letter stays.
func (r Replayer) addRecord(ctx context.Context, letter ledger.StoredLetter, batch *ledger.Batch) (reason string, err error) {
	if letter.Gap {
		return "a gap holds no event to replay; purge it to acknowledge it", nil
	}
	trial := r.Ledger.NewBatch(ledger.Kafka)
	switch err := r.Decoder.Reread(ctx, r.Ledger, letter.DeadLetter, trial); {
	case err != nil:
		return "", err
	case trial.Events() > 0:
		return "", r.Decoder.Reread(ctx, r.Ledger, letter.DeadLetter, batch)
	case len(trial.Rejected()) > 0:
		return trial.Rejected()[0].Reason, nil
	}
	return "it would be skipped under these --namespace, --kafka-mappings and --count-from", nil
}

// addRow adds a file's event to batch, or says why its letter stays.
func (r Replayer) addRow(ctx context.Context, letter ledger.StoredLetter, batch *ledger.Batch) (reason string, err error) {
	if batch == nil {
		return "its import is being undone", nil
	}
	var draft event.Draft
	if err := draft.ReadJSON(string(letter.Payload)); err != nil {
		return err.Error(), nil
	}
	checker := r.Ledger.Checker()
	checker.File = true
	e, err := checker.Check(ctx, &draft, time.Time{})
	_, rejected := errors.AsType[*event.Rejection](err)
	_, unknown := errors.AsType[*event.UnknownType](err)
	switch {
	case rejected || unknown:
		return err.Error(), nil
	case err != nil:
		return "", err
	case !temporaryReason.MatchString(letter.Reason):
		return "the import refused it: correct the row and import it", nil
	}
	line, _ := strconv.ParseInt(strings.TrimPrefix(letter.Origin, letter.Stream+":"), 10, 64) // it only names the row
	e.Origin = event.Origin{Stream: letter.Stream, Partition: event.InFile, Offset: line}
	batch.Add(&e)
	return "", nil
}

// temporaryReason matches the rejections that time or a change to the shop can end. An import also rejects what only
// it can see, such as an id that a spreadsheet has rounded, and the rules would let that through.
var temporaryReason = regexp.MustCompile(`" is unknown$|is more than an hour ahead$|currency is [A-Z]{3}, but |^orderId would have |^segment is past `)
