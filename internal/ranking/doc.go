// Package ranking holds the rules that every store must agree on: shop time, periods, signals,
// segments, points and the order of a board. It does no I/O.
//
// Counts are what a product has gathered in a Bucket, and a Formula turns them into its Value on a board.
package ranking
