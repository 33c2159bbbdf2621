// Package chaos runs real roles and servers through crashes, and compares what they end up with
// to the oracle. It is all tests, behind the build tag chaos: see docs/exactness.md.
package chaos
