package kubelab_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
)

const (
	writesPath = "/api/v1/namespaces/default/configmaps"
	// budget is the minAvailable of testdata/workload.yaml.
	budget = 1
)

// load writes through the VIP twice a second, and asks the workload's pods once a second whether they serve.
type load struct {
	api     api
	stop    context.CancelFunc
	running sync.WaitGroup

	mu           sync.Mutex
	acknowledged []string
	lastWrite    time.Time
	longestPause time.Duration
	// pods are the addresses of the workload's pods, as the API last gave them.
	pods []string
	// samples counts the rounds of questions by the number of pods that served.
	samples map[int]int
}

// underLoad runs work while a client writes and the workload is watched.
func (s *site) underLoad(work func()) {
	ctx := s.t.Context()
	l := &load{api: s.api(), samples: map[int]int{}}
	s.await("the workload", func() error { return errors.Join(l.findPods(ctx), differs("pods that serve", l.serving(ctx), 2)) })
	l.start(ctx)
	defer l.end()
	start := time.Now()
	work()
	l.end()

	s.t.Logf("took %s; %d writes acknowledged; the longest pause was %s; samples by the number of pods that served: %v",
		time.Since(start).Round(time.Second), len(l.acknowledged), l.longestPause.Round(100*time.Millisecond), l.samples)
	if len(l.acknowledged) == 0 {
		s.t.Error("no write was acknowledged")
	}
	for serving := range l.samples {
		if serving < budget {
			s.t.Error("the workload fell below its budget")
		}
	}
	for _, master := range s.masters() {
		if lost, err := l.lostOn(ctx, master); err != nil || len(lost) > 0 {
			s.t.Errorf("%s has lost %d acknowledged writes: %v", master.Name, len(lost), err)
		}
	}
}

func (l *load) start(ctx context.Context) {
	ticking, stop := context.WithCancel(ctx)
	l.stop, l.lastWrite = stop, time.Now()
	// Each round is on its own, so one that hangs delays no other.
	every := func(interval time.Duration, round func(context.Context)) {
		l.running.Go(func() {
			for ticks := time.Tick(interval); ticking.Err() == nil; <-ticks {
				l.running.Go(func() { round(ctx) })
			}
		})
	}
	every(500*time.Millisecond, l.write)
	every(time.Second, l.sample)
	// While the API is away, the pods that it last gave are still asked.
	every(time.Second, func(ctx context.Context) { _ = l.findPods(ctx) })
}

func (l *load) end() {
	l.stop()
	ended := time.Now()
	l.running.Wait()
	l.longestPause = max(l.longestPause, ended.Sub(l.lastWrite))
}

func (l *load) write(ctx context.Context) {
	name := fmt.Sprintf("write-%d", time.Now().UnixNano())
	if _, err := send(ctx, l.api.Client, http.MethodPost, apiURL(vip, writesPath), strings.NewReader(`{"metadata": {"name": "`+name+`"}}`)); err != nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.acknowledged, l.longestPause, l.lastWrite = append(l.acknowledged, name), max(l.longestPause, time.Since(l.lastWrite)), time.Now()
}

func (l *load) lostOn(ctx context.Context, master host) (lost []string, err error) {
	var list corev1.ConfigMapList
	err = l.api.get(ctx, master.IP, writesPath, &list)
	held := map[string]bool{}
	for _, item := range list.Items {
		held[item.Name] = true
	}
	for _, name := range l.acknowledged {
		if !held[name] {
			lost = append(lost, name)
		}
	}
	return lost, err
}

// findPods also gives this machine a route to each new pod.
func (l *load) findPods(ctx context.Context) error {
	var list corev1.PodList
	if err := l.api.get(ctx, vip, "/api/v1/namespaces/default/pods?labelSelector=app=web", &list); err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	var pods []string
	for _, pod := range list.Items {
		ip := pod.Status.PodIP
		if ip == "" || pod.DeletionTimestamp != nil {
			continue
		}
		if !slices.Contains(l.pods, ip) {
			if err := exec.CommandContext(ctx, "ip", "route", "replace", ip, "via", pod.Status.HostIP).Run(); err != nil {
				return err
			}
		}
		pods = append(pods, ip)
	}
	l.pods = pods
	return nil
}

func (l *load) serving(ctx context.Context) int {
	l.mu.Lock()
	pods := l.pods
	l.mu.Unlock()
	var answers atomic.Int32
	var asking sync.WaitGroup
	for _, ip := range pods {
		asking.Go(func() {
			if _, err := send(ctx, l.api.Client, http.MethodGet, "http://"+net.JoinHostPort(ip, "8080"), nil); err == nil {
				answers.Add(1)
			}
		})
	}
	asking.Wait()
	return int(answers.Load())
}

func (l *load) sample(ctx context.Context) {
	serving := l.serving(ctx)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.samples[serving]++
}
