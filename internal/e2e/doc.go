// Package e2e holds the tests that cross packages: from events to boards, against the oracle and against cases worked out by hand.
package e2e
