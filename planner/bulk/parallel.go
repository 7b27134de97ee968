package bulk

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// InParallel does so many tasks on every core. A panic in one is raised again in the caller, which
// alone can recover.
func InParallel(tasks int, do func(i int)) {
	var taken atomic.Int64
	var fault atomic.Pointer[string]
	var workers sync.WaitGroup
	for range min(tasks, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					fault.Store(new(fmt.Sprintf("%v\n%s", cause, debug.Stack())))
				}
			}()
			for i := int(taken.Add(1)); i <= tasks; i = int(taken.Add(1)) {
				do(i - 1)
			}
		})
	}
	if workers.Wait(); fault.Load() != nil {
		panic(*fault.Load())
	}
}
