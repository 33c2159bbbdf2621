package fold

import "github.com/shelfrank/shelfrank/internal/ranking"

// Part is one fold that a list needs: a plan, over the counts of one signal.
type Part struct {
	Signal ranking.SignalNumber
	Plan   Plan
}

// Decaying returns the folds that hold the closed days of a formula's terms. Orders are kept even if they are worth nothing.
func Decaying(f ranking.Formula, h ranking.HalfLife) (parts []Part) {
	for _, term := range f.Terms {
		if term.Worth != (ranking.Worth{}) || term.Signal == ranking.CoreSignals || term.Signal == ranking.FamilyCorrection {
			parts = append(parts, Part{term.Signal, Plan{Worth: term.Worth, HalfLife: h}})
		}
	}
	return parts
}

// Launches returns the folds, of the whole shop, that tell which products are too old for a list.
func Launches(l ranking.List, signals ranking.Signals) (parts []Part) {
	for _, signal := range signals.Numbers() {
		if l.LaunchedWithin > 0 && signal != ranking.FamilyCorrection {
			parts = append(parts, Part{signal, OlderThan(l.LaunchedWithin)})
		}
	}
	return parts
}
