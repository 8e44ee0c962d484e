package metallab_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
	"time"
)

// etcdClient writes twice a second, and asks each member once a second whether it serves.
type etcdClient struct {
	members []string
	stop    context.CancelFunc
	running sync.WaitGroup

	mu           sync.Mutex
	acknowledged []string
	lastWrite    time.Time
	longestPause time.Duration
	// samples counts the rounds of questions by the number of members that served.
	samples map[int]int
}

// etcdPatience is long because the machines are emulated.
const etcdPatience = 10 * time.Second

// askEtcd uses etcd's JSON gateway, in which keys and values are base64, as []byte is in Go's JSON.
func askEtcd(ctx context.Context, member, route string, question, answer any) error {
	body, err := json.Marshal(question)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, etcdPatience)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+member+":2379/v3/kv/"+route, bytes.NewReader(body))
	if err != nil {
		return err
	}
	// A kept connection would hang on a member whose power is cut.
	request.Close = true
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s", member, reply.Status)
	}
	return json.NewDecoder(reply.Body).Decode(answer)
}

func startEtcdClient(ctx context.Context, members []string) *etcdClient {
	ticking, stop := context.WithCancel(ctx)
	c := &etcdClient{members: members, stop: stop, lastWrite: time.Now(), samples: map[int]int{}}
	every := func(interval time.Duration, work func(tick int)) {
		c.running.Go(func() {
			for tick, ticks := 0, time.Tick(interval); ticking.Err() == nil; tick++ {
				c.running.Go(func() { work(tick) })
				<-ticks
			}
		})
	}
	every(500*time.Millisecond, func(tick int) { c.write(ctx, tick) })
	every(time.Second, func(int) { c.sample(ctx) })
	return c
}

// write tries the members in turn, as a client with three endpoints does.
func (c *etcdClient) write(ctx context.Context, tick int) {
	key := fmt.Sprintf("write/%06d", tick)
	for try := range c.members {
		member := c.members[(tick+try)%len(c.members)]
		if askEtcd(ctx, member, "put", map[string][]byte{"key": []byte(key), "value": []byte("1")}, new(struct{})) == nil {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.acknowledged, c.longestPause, c.lastWrite = append(c.acknowledged, key), max(c.longestPause, time.Since(c.lastWrite)), time.Now()
			return
		}
	}
}

// sample asks for a read that needs no leader, so an election does not count as a member's absence.
func (c *etcdClient) sample(ctx context.Context) {
	answers := make(chan error, len(c.members))
	for _, member := range c.members {
		go func() {
			answers <- askEtcd(ctx, member, "range", map[string]any{"key": []byte("none"), "serializable": true}, new(struct{}))
		}()
	}
	serving := 0
	for range c.members {
		if <-answers == nil {
			serving++
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.samples[serving]++
}

// lostOn returns the acknowledged writes that a member lacks. The client must have ended.
func (c *etcdClient) lostOn(ctx context.Context, member string) (lost []string, err error) {
	var answer struct {
		KVs []struct{ Key []byte }
	}
	err = askEtcd(ctx, member, "range", map[string]any{"key": []byte("write/"), "range_end": []byte("write0"), "keys_only": true}, &answer)
	held := map[string]bool{}
	for _, pair := range answer.KVs {
		held[string(pair.Key)] = true
	}
	for _, key := range c.acknowledged {
		if !held[key] {
			lost = append(lost, key)
		}
	}
	return lost, err
}

func (c *etcdClient) end() {
	c.stop()
	c.running.Wait()
	c.longestPause = max(c.longestPause, time.Since(c.lastWrite))
}
