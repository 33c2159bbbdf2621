package ranking

// HalfLife is the number of days after which a day's points count half.
type HalfLife float64
