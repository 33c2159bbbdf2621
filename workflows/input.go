package workflows

import (
	"bytes"
	"encoding/json"
	"fmt"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/shelfrank/shelfrank/internal/ranking"
)

// DateInput is the optional input of WeeklyRanking, MonthlyRanking and CarryOver.
type DateInput struct {
	Date ranking.Day `json:"date,omitzero"`

	fault string
}

// UnmarshalJSON keeps what is wrong for the workflow to report, which reads better than the SDK's decoding error.
func (in *DateInput) UnmarshalJSON(text []byte) error {
	var fields struct {
		Date *string `json:"date"`
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&fields)
	if err != nil {
		in.fault = fmt.Sprintf(`the input must look like {"date":"2026-04-15"}, not %.100s`, text)
	} else if fields.Date != nil {
		if in.Date, err = ranking.ParseDay(*fields.Date); err != nil {
			in.fault = "date " + err.Error()
		}
	}
	return nil
}

// When is what a run's date follows from. Only activities know the shop's time zone.
type When struct {
	Date ranking.Day `json:"date,omitzero"`
	// Scheduled is the schedule's slot, which a backfill sets in the past, or else the workflow's clock.
	Scheduled time.Time `json:"scheduled"`
}

func (in DateInput) when(ctx workflow.Context) (When, error) {
	if in.fault != "" {
		return When{}, temporal.NewNonRetryableApplicationError(in.fault, BadInput, nil)
	}
	scheduled, found := workflow.GetTypedSearchAttributes(ctx).GetTime(temporal.NewSearchAttributeKeyTime("TemporalScheduledStartTime"))
	if !found {
		scheduled = workflow.Now(ctx)
	}
	return When{in.Date, scheduled}, nil
}
