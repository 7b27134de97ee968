package planner

import "time"

// Kind is a resource that a host owns and a pool sells.
type Kind int

// The kinds, counted in millicores, MiB, Mbps and thousandths of a device.
const (
	CPU Kind = iota
	Memory
	Network
	GPU
	KindCount
)

// Kinds lists every kind, in order.
var Kinds = [KindCount]Kind{CPU, Memory, Network, GPU}

// Amounts holds one amount of each kind.
type Amounts [KindCount]int64

// WholeGPU is one device, in the unit of [GPU].
const WholeGPU = 1000

// String is the kind's name in a sentence.
func (k Kind) String() string { return [KindCount]string{"CPU", "memory", "network", "GPU"}[k] }

// Column is the column that holds this kind in hosts, workloads and quotas.
func (k Kind) Column() string {
	return [KindCount]string{"cpu_millicore", "memory_mib", "network_mbps", "gpus"}[k]
}

// Field names this kind, with its unit, in results.
func (k Kind) Field() string {
	return [KindCount]string{"cpu_millicore", "memory_mib", "network_mbps", "gpu_milli"}[k]
}

// Stem is the word that starts this kind's ratio and usage columns.
func (k Kind) Stem() string { return [KindCount]string{"cpu", "memory", "network", "gpu"}[k] }

// Add adds times × b to a.
func (a *Amounts) Add(b *Amounts, times int64) {
	for k := range a {
		a[k] += b[k] * times
	}
}

// Covers reports whether room a is enough for each kind that need asks for.
func (a *Amounts) Covers(need *Amounts) bool {
	for k, amount := range need {
		if amount > 0 && amount > a[k] {
			return false
		}
	}
	return true
}

// Day and Week are the longer units of a plan's times.
const (
	Day  = 24 * time.Hour
	Week = 7 * Day
)

// Never stands for a time or span that was left blank.
const Never = time.Duration(1<<63 - 1)

// A plan past one of these limits is refused before anything is expanded.
const (
	MaxHosts       = 200_000
	MaxReplicas    = 5_000_000
	MaxCurvePoints = 100_000_000
	MaxHorizon     = 1827 * Day // five years, two of them leap
	MaxGPUsPerHost = 64

	maxNameBytes = 1000

	// These keep every sum over a fleet within 64 bits.
	maxAmount      = 1_000_000_000
	maxFleetAmount = 1_000_000_000_000_000
	maxRatio       = 1000
)
