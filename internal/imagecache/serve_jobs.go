package imagecache

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
)

// apiJob is an operation on the store that any number of requests can follow.
type apiJob struct {
	cancel   context.CancelFunc
	progress atomic.Pointer[Progress]
	done     chan struct{}
	// followers counts the requests that wait for a fill.
	followers atomic.Int32
	// entry and err are set when done closes.
	entry Entry
	err   error
}

type apiWork func(context.Context, func(Progress)) (Entry, error)

func startAPIJob(ctx context.Context, work apiWork) *apiJob {
	ctx, cancel := context.WithCancel(ctx)
	job := &apiJob{cancel: cancel, done: make(chan struct{})}
	go func() {
		defer cancel()
		defer close(job.done)
		job.entry, job.err = work(ctx, func(progress Progress) { job.progress.Store(&progress) })
	}()
	return job
}

// runningFills holds one job for each distinct fill under way. It forgets those that
// end: the store remembers a success, and a failure is worth another try.
type runningFills struct {
	ctx     context.Context
	mu      sync.Mutex
	jobs    map[Request]*apiJob
	running sync.WaitGroup
}

var errFillReleased = errors.New("the image was released during the fill")

func newRunningFills(ctx context.Context) *runningFills {
	return &runningFills{ctx: ctx, jobs: map[Request]*apiJob{}}
}

// join returns the job of an equal fill, or else starts work. It returns nil once the server stops.
func (f *runningFills) join(request Request, work apiWork) *apiJob {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.jobs[request] == nil && f.ctx.Err() == nil {
		f.running.Add(1)
		f.jobs[request] = startAPIJob(f.ctx, func(ctx context.Context, report func(Progress)) (Entry, error) {
			defer f.forget(request)
			entry, err := work(ctx, report)
			if err != nil && ctx.Err() != nil && f.ctx.Err() == nil {
				err = errFillReleased
			}
			return entry, err
		})
	}
	if job := f.jobs[request]; job != nil {
		job.followers.Add(1)
	}
	return f.jobs[request]
}

func (f *runningFills) forget(request Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.jobs, request)
	f.running.Done()
}

// abandon stops the fills that a release makes pointless: the same user's fill of the same image, and the first
// download of any create that has stopped waiting. Each would otherwise publish an image that nobody holds.
func (f *runningFills) abandon(release Request) {
	released, _ := release.parse() // The store reports a request that is not valid.
	var stopped []*apiJob
	f.mu.Lock()
	for request, job := range f.jobs {
		want, _ := request.parse()
		orphaned := request.User == pendingUser && release.User != pendingUser && job.followers.Load() == 0
		if orphaned || (want.path == released.path && want.user == released.user) {
			job.cancel()
			stopped = append(stopped, job)
		}
	}
	f.mu.Unlock()
	for _, job := range stopped {
		<-job.done
	}
}

func (f *runningFills) wait() {
	<-f.ctx.Done()
	// Taking the lock waits for a join that began before the context ended, so that its job is counted too.
	f.mu.Lock()
	idle := len(f.jobs) == 0
	f.mu.Unlock()
	if !idle {
		f.running.Wait()
	}
}
