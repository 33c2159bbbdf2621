// Package upgrade tests that what a release stored still works, and that what it answered is still answered.
//
// Each release has a folder in testdata, which TestCapture wrote with that release's binary. Once the
// dump is loaded, the tests use only the binary, HTTP, Kafka, Temporal and the analysts' views, so
// tables and packages can change under them.
package upgrade
