package ops

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/shelfrank/shelfrank/internal/testenv"
)

var errBroken = errors.New("broken")

func wantState(t *testing.T, trouble Trouble, want string) {
	t.Helper()
	got, failures := "fine", Failures()
	if i := slices.IndexFunc(failures, func(f Failure) bool { return f.Task == trouble.Task }); i >= 0 {
		got = map[bool]string{false: "listed", true: "unhealthy"}[failures[i].Unhealthy]
	}
	if got != want {
		t.Errorf("%s is %s, want %s", trouble.Task, got, want)
	}
}

func TestATaskThatFailsByTurnsIsCountedEachTimeAndLoggedOnce(t *testing.T) {
	var log bytes.Buffer
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
	trouble := Trouble{Task: t.Name()}
	defer tasks.Delete(trouble.Task)
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() {
			for range 100 {
				trouble.Note(t.Context(), errBroken)
				trouble.Note(t.Context(), nil)
			}
		})
	}
	callers.Wait()
	if count := testenv.TaskFailures(t, trouble.Task); count != 800 || strings.Count(log.String(), "broken") != 1 {
		t.Errorf("counted %v failures, and logged:\n%s", count, &log)
	}
	wantState(t, trouble, "fine")
}

func TestWhenAFailureIsUnhealthyAndWhenItIsForgotten(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // the clock is a fake one
		background, hiccup, repeated := Trouble{Task: "background"}, RequestTrouble("hiccup"), RequestTrouble("repeated")
		setting, advice := Trouble{Task: "setting", Severity: Immediate}, Trouble{Task: "advice", Severity: Advice}
		for _, trouble := range []Trouble{background, hiccup, repeated, setting, advice} {
			defer tasks.Delete(trouble.Task)
			trouble.Note(t.Context(), errBroken)
		}
		wantState(t, background, "listed")
		wantState(t, setting, "unhealthy")

		time.Sleep(unhealthyAfter)
		repeated.Note(t.Context(), errBroken)
		wantState(t, background, "unhealthy")
		wantState(t, repeated, "unhealthy")
		wantState(t, hiccup, "listed")
		wantState(t, advice, "listed")

		time.Sleep(repeated.ForgetAfter)
		wantState(t, repeated, "fine")
		wantState(t, background, "unhealthy")
		background.Note(t.Context(), nil)
		wantState(t, background, "fine")
	})
}

func TestATimeoutIsAFailureAndAShutdownIsNot(t *testing.T) {
	trouble := Trouble{Task: t.Name()}
	defer trouble.Forget()
	stopped, stop := context.WithCancel(t.Context())
	stop()
	trouble.Note(stopped, stopped.Err())
	wantState(t, trouble, "fine")

	late, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	trouble.Note(late, late.Err())
	wantState(t, trouble, "listed")
}
