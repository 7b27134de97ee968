package planner

import (
	"fmt"
	"math"
	"regexp"
	"strings"

	"headroom/planner/score"
)

// Policy chooses among the hosts that fit.
type Policy uint8

// The placement policies that have names. Those of [AddPolicy] follow them.
const (
	Auto Policy = iota
	FirstFit
	RoundRobin
	LeastAllocated
	MostAllocated
	Random
	LeastLoaded
	BubbleUp
	Paragon
	Cooper
	DIAS
	DotProduct
	GPUClustering
	GPUPacking
	BestFit
	FGD
	LeastStranded
)

// Scored is the policy of a pool whose cell holds an expression.
const Scored Policy = math.MaxUint8

var policyColumn = &Column{
	Name: "policy", Default: "auto", Form: FormChoice, Pattern: regexp.MustCompile(`^[Ss]core\s*:`),
	Help: "How a host is chosen among those that fit: by name, or by the highest value of a formula like " + score.Example + ".",
	Choices: []string{
		Auto: "auto", FirstFit: "first-fit", RoundRobin: "round-robin", LeastAllocated: "least-allocated", MostAllocated: "most-allocated",
		Random: "random", LeastLoaded: "least-loaded", BubbleUp: "bubble-up", Paragon: "paragon", Cooper: "cooper", DIAS: "dias",
		DotProduct: "dot-product", GPUClustering: "gpu-clustering", GPUPacking: "gpu-packing", BestFit: "best-fit", FGD: "fgd", LeastStranded: "least-stranded",
	},
}

func (p Policy) String() string {
	if p == Scored {
		return "score"
	}
	return policyColumn.Choices[p]
}

// PacksGPUs reports whether the policy is one of those made for GPUs, which choose the device too.
func (p Policy) PacksGPUs() bool { return DotProduct <= p && p <= LeastStranded }

// Scatters reports whether the policy deals all work out over the hosts, and so leaves few of them empty.
func (p Policy) Scatters() bool {
	return p == RoundRobin || p == LeastAllocated || p == Random || p == LeastLoaded
}

// Policies lists every policy that has a name.
func Policies() []Policy {
	all := make([]Policy, len(policyColumn.Choices))
	for i := range all {
		all[i] = Policy(i)
	}
	return all
}

// AddPolicy lets policy cells hold one more name. It must be called before any plan is read.
func AddPolicy(name string) Policy {
	added := Policy(len(policyColumn.Choices))
	if fold(name) == "" || choose(policyColumn.Choices, name) >= 0 || policyColumn.Pattern.MatchString(name) || added == Scored {
		panic(fmt.Sprintf("%q cannot name another policy", name))
	}
	policyColumn.Choices = append(policyColumn.Choices, name)
	return added
}

// PolicyCell is the pool's policy as a cell holds it.
func (p *Pool) PolicyCell() string {
	if p.Policy == Scored {
		return p.Score.String()
	}
	return p.Policy.String()
}

var policyField = field[Pool]{policyColumn, func(p *Pool, cell string, _ *scope) error {
	if prefix := policyColumn.Pattern.FindString(cell); prefix != "" {
		expression, err := score.Compile(cell[len(prefix):])
		if err == nil {
			p.Policy, p.Score = Scored, expression
		}
		return err
	}
	i := choose(policyColumn.Choices, cell)
	if i < 0 {
		return fmt.Errorf("is not one of %s, nor a formula like %s", strings.Join(policyColumn.Choices, ", "), score.Example)
	}
	p.Policy = Policy(i)
	return nil
}}

// PolicyProblem is a fault in a pool's policy cell that only a replay can find.
func (p *Plan) PolicyProblem(pool *Pool, message string) Problems {
	t := p.Book.Table(Pools)
	return Problems{t.Problem(t.find("name", pool.Name), policyColumn.Name, message)}
}
