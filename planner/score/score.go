// Package score compiles the expressions with which a pool's policy cell scores hosts. They come
// from users, so they are kept to a little arithmetic, which is cheap and repeatable.
package score

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"
)

// An expression past one of these limits is refused.
const (
	MaxLength = 500
	MaxTerms  = 100
)

var (
	functions = []string{"min", "max", "abs"}
	operators = strings.Fields("+ - * / ** ^ < <= > >= == != and or not && || !")
)

// Expression is a checked formula. It is safe for concurrent use.
type Expression struct {
	text    string
	program *vm.Program
	reads   []string
}

// Compile checks a formula. The error's words follow on from the formula.
func Compile(text string) (*Expression, error) {
	if text = strings.TrimSpace(text); text == "" {
		return nil, errors.New("has no formula; write one like " + Example)
	}
	if len(text) > MaxLength {
		return nil, fmt.Errorf("is longer than the limit of %d characters", MaxLength)
	}
	tree, err := parser.Parse(text)
	if err != nil {
		return nil, explain(err)
	}
	var c checker
	if ast.Walk(&tree.Node, &c); c.err != nil {
		return nil, c.err
	}
	if c.terms > MaxTerms {
		return nil, fmt.Errorf("has more than the limit of %d terms and operators", MaxTerms)
	}
	options := []expr.Option{expr.Env(&Variables{}), expr.DisableAllBuiltins(), expr.Patch(floats{}), expr.AsFloat64()}
	for _, name := range functions {
		options = append(options, expr.EnableBuiltin(name))
	}
	program, err := expr.Compile(text, options...)
	if err != nil {
		return nil, explain(err)
	}
	if ast.Find(program.Node(), hasUnlikeBranches) != nil {
		return nil, errNoNumber
	}
	return &Expression{text, program, c.reads}, nil
}

var errNoNumber = errors.New("does not come to a number; write it like " + Example)

// hasUnlikeBranches finds what expr would leave to fail only when the branch is taken.
func hasUnlikeBranches(node ast.Node) bool {
	n, ok := node.(*ast.ConditionalNode)
	return ok && (n.Exp1.Type() != n.Exp2.Type() || isText(n.Exp1))
}

func explain(err error) error {
	if fault, ok := errors.AsType[*file.Error](err); ok {
		what, _, _ := strings.Cut(fault.Message, ": strconv.")
		return fmt.Errorf("has a fault at character %d of its formula: %s; write it like %s", fault.From+1, what, Example)
	}
	return errNoNumber
}

// String is the expression as a policy cell holds it.
func (x *Expression) String() string { return Prefix + " " + x.text }

// Reads reports whether the formula uses a variable, given as "pressure", "free" or "free.cpu".
func (x *Expression) Reads(name string) bool { return slices.Contains(x.reads, name) }

// Evaluator works expressions out, one at a time.
type Evaluator struct {
	Variables
	machine vm.VM
}

// Value is the expression's value with the evaluator's variables.
func (e *Evaluator) Value(x *Expression) (float64, error) {
	out, err := e.machine.Run(x.program, &e.Variables)
	value, _ := out.(float64)
	return value, err
}

// checker refuses all but arithmetic on the variables, and notes which are read.
type checker struct {
	terms int
	reads []string
	err   error
}

func (c *checker) Visit(node *ast.Node) {
	c.terms++
	switch n := (*node).(type) {
	case *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode, *ast.ConditionalNode:
	case *ast.StringNode: // the kind in free.cpu is one; any other fails to make a number
		c.terms--
	case *ast.IdentifierNode:
		c.read(n.Value)
	case *ast.MemberNode:
		c.terms--
		c.read(n.String())
	case *ast.UnaryNode:
		c.allow(operators, n.Operator)
	case *ast.BinaryNode:
		if c.allow(operators, n.Operator); isText(n.Left) || isText(n.Right) {
			c.allow(nil, "text")
		}
	case *ast.BuiltinNode:
		c.allow(functions, n.Name)
	default:
		c.allow(nil, n.String())
	}
}

func isText(node ast.Node) bool {
	_, is := node.(*ast.StringNode)
	return is
}

func (c *checker) allow(allowed []string, used string) {
	if c.err == nil && !slices.Contains(allowed, used) {
		c.err = fmt.Errorf("uses %.40q; a score may use only numbers, variables, + - * / **, comparisons, and, or, not, ?:, min, max and abs", used)
	}
}

func (c *checker) read(name string) {
	known := slices.ContainsFunc(Names, func(v string) bool { return v == name || strings.HasPrefix(v, name+".") })
	if c.reads = append(c.reads, name); c.err == nil && !known {
		c.err = fmt.Errorf("uses %.40q, which is not a variable; there are %s", name, strings.Join(Names, ", "))
	}
}

// floats makes every number a float, since integers would wrap around where floats become infinite.
type floats struct{}

func (floats) Visit(node *ast.Node) {
	if n, ok := (*node).(*ast.IntegerNode); ok {
		ast.Patch(node, &ast.FloatNode{Value: float64(n.Value)})
	}
}
