// Package berth is the vocabulary of Berth, an embeddable library that decides
// which job runs where, and who gives way.
//
// A host describes its cluster with a [Node], [Quota], [Job] or [Task] at a
// time, hands them to package scheduler, asks for a plan, and carries the plan
// out. The types here are plain data with useful zero values. Each has a
// Validate method that lists every fault, which the scheduler calls itself.
//
// A job may ask for a share of a device, keep its tasks in one [Topology] domain,
// [Spread] them, or place them by an [Affinity] to others.
//
// Amounts are integers: see [Resources]. [ParseQuantity] and [ParseDuration]
// read the text forms that configuration files and annotations use.
package berth
