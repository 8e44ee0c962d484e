package simulation

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
)

// vertex is one piece of a plan's or an apply's work.
type vertex struct {
	work     func() error
	waitsFor []*vertex
	done     bool
}

func (v *vertex) isReady() bool {
	return !slices.ContainsFunc(v.waitsFor, func(other *vertex) bool { return !other.done })
}

// walker runs a graph as Terraform does.
type walker struct {
	parallelism int
	random      *rand.Rand
}

// walk starts vertices in the order in which they become ready, and in any order among those that
// become ready together. A failure holds back all that waits for it, and an interrupt all that has not begun.
func (w walker) walk(ctx context.Context, waiting []*vertex) (err error) {
	type result struct {
		vertex *vertex
		err    error
	}
	w.random.Shuffle(len(waiting), func(i, j int) { waiting[i], waiting[j] = waiting[j], waiting[i] })
	var queue []*vertex
	results := make(chan result)
	for running := 0; ; running-- {
		waiting = slices.DeleteFunc(waiting, func(v *vertex) bool {
			if v.isReady() {
				queue = append(queue, v)
			}
			return v.isReady()
		})
		for ; len(queue) > 0 && running < w.parallelism && ctx.Err() == nil; running++ {
			next := queue[0]
			queue = queue[1:]
			go func() { results <- result{next, next.work()} }()
		}
		if running == 0 {
			return errors.Join(err, ctx.Err())
		}
		ended := <-results
		ended.vertex.done, err = ended.err == nil, errors.Join(err, ended.err)
	}
}
