// Package schedtest is the property-test kit for plugins and hosts.
//
// [Check] runs a scheduler with your plugins through random histories, with
// failed binds, late reports, lost nodes, hanging victims, a clock that steps
// back, and crashes. It holds the scheduler to Berth's guarantees and each
// plugin to its promises. A failure names who broke what, and prints the shrunk
// history as a scenario file.
//
// The checker keeps its own [Books] from calls and plans, and plays each history
// on three schedulers in lockstep: the one under test, one without shortcuts,
// and one that does not restart.
//
// [Generators] makes the histories, and takes your annotations, resources and
// notifications. [Stage] asks one hook one question, for table tests.
//
// Runs are seeded, so they repeat. Two environment variables override a [Suite]:
//
//	BERTH_HISTORIES  how many histories each suite plays
//	BERTH_SEED       a number that is added to each suite's seed
package schedtest
