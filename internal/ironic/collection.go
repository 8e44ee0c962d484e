package ironic

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"math"
	"net/http"
	"net/url"
	"strconv"
)

// pageSize is Ironic's default cap on a page.
const pageSize = 1000

// Record is what every Ironic object has.
type Record struct {
	UUID string `json:"uuid"`
	// Fields is the whole object, for fields that are handled by name.
	Fields Document `json:"-"`
}

func (r *Record) record() *Record { return r }

// Extra returns the object's free-form map.
func (r *Record) Extra() Document { return r.Fields.Object("extra") }

func recordOf[T any](object *T) *Record {
	return any(object).(interface{ record() *Record }).record() //nolint:forcetypeassert // Collections are made only of types that embed Record.
}

func decodeObject[T any](raw json.RawMessage) (*T, error) {
	object := new(T)
	record := recordOf(object)
	if err := errors.Join(decode(raw, object), decode(raw, &record.Fields)); err != nil {
		return nil, &Error{Message: "Ironic sent an object of an unknown shape: " + err.Error()}
	}
	if record.UUID == "" {
		return nil, &Error{Message: "the reply is no object of Ironic's. " + foreignAdvice}
	}
	if node, isNode := any(object).(*Node); isNode {
		node.hideUnusableText()
	}
	return object, nil
}

// Collection has the API calls that all kinds of object share.
type Collection[T any] struct {
	client       *Client
	name         string
	patchVersion Version
	// since is the version that brought this kind of object, if that is newer than OldestVersion.
	since Version
}

func (c Collection[T]) attempt(ctx context.Context, req request) (*T, error) {
	if req.needs == nil {
		req.needs = map[string]Version{}
	}
	req.needs["using "+c.name] = c.since
	var raw json.RawMessage
	if err := c.client.attempt(ctx, req, &raw); err != nil {
		return nil, err
	}
	object, err := decodeObject[T](raw)
	if err != nil {
		return nil, err
	}
	asked := req.path[len(req.path)-1]
	if created, isCreate := req.body.(Document); isCreate {
		asked = created.Text("uuid")
	}
	if err := checkIdentity(recordOf(object), asked); err != nil {
		return nil, err
	}
	return object, nil
}

// Get reads an object by UUID or name.
func (c Collection[T]) Get(ctx context.Context, id string) (object *T, err error) {
	if id == "" {
		return nil, errors.New("an empty UUID or name identifies nothing")
	}
	err = c.client.retry(ctx, func() error {
		object, err = c.attempt(ctx, request{method: http.MethodGet, path: []string{c.name, id}})
		return err
	})
	return object, err
}

// Create makes an object. The body must hold a new "uuid". If no reply comes, Create looks for that UUID to learn
// whether the request arrived.
func (c Collection[T]) Create(ctx context.Context, body Document) (object *T, err error) {
	req := request{method: http.MethodPost, path: []string{c.name}, body: body, needs: map[string]Version{}}
	for field := range body {
		req.needs[field] = fieldVersions[field]
	}
	mayExist := false
	err = c.client.retry(ctx, func() error {
		object, err = c.attempt(ctx, req)
		mayExist = mayExist || IsDown(err)
		return err
	})
	if mayExist && KindOf(err) == Duplicate {
		if ours, lookupErr := c.Get(ctx, body.Text("uuid")); KindOf(lookupErr) != NotFound {
			return ours, lookupErr
		}
	}
	return object, err
}

// Update applies the patch that diff computes from the object. After a failed
// try it reads the object and asks diff again, so that nothing is sent twice
// or on stale knowledge.
func (c Collection[T]) Update(ctx context.Context, object *T, diff func(*T) (Patch, error)) (*T, error) {
	path := []string{c.name, recordOf(object).UUID}
	err := c.client.retry(ctx, func() (err error) {
		if object == nil {
			if object, err = c.attempt(ctx, request{method: http.MethodGet, path: path}); err != nil {
				return err
			}
		}
		patch, err := diff(object)
		if err != nil || len(patch) == 0 {
			return err
		}
		req := request{method: http.MethodPatch, path: path, body: patch, needs: map[string]Version{}, raiseTo: c.patchVersion}
		for _, operation := range patch {
			req.needs[operation.field()] = fieldVersions[operation.field()]
			if operation.Path == "/driver" {
				// The old driver's interfaces may not fit the new one.
				req.query = url.Values{"reset_interfaces": {"true"}}
			}
		}
		object, err = c.attempt(ctx, req)
		return err
	})
	return object, err
}

// Delete removes an object. One that is already gone is no error.
func (c Collection[T]) Delete(ctx context.Context, uuid string) error {
	err := c.client.call(ctx, request{method: http.MethodDelete, path: []string{c.name, uuid}}, nil)
	if KindOf(err) == NotFound {
		return nil
	}
	return err
}

// List returns every object that the filter matches, with all fields unless
// the filter names some.
func (c Collection[T]) List(ctx context.Context, filter url.Values) ([]*T, error) {
	objects, _, err := c.listUpTo(ctx, filter, math.MaxInt)
	return objects, err
}

// listUpTo stops after limit objects, and reports whether it saw them all.
// It pages with its own markers, because Ironic's "next" links drop filters
// and may name a host that only Ironic can reach.
func (c Collection[T]) listUpTo(ctx context.Context, filter url.Values, limit int) (objects []*T, complete bool, err error) {
	query := url.Values{}
	maps.Copy(query, filter)
	if !query.Has("fields") && c.name != allocations {
		query.Set("detail", "true")
	}
	for restarts := 0; len(objects) < limit; {
		query.Set("limit", strconv.Itoa(min(limit-len(objects), pageSize)))
		page, more, err := c.page(ctx, query)
		if KindOf(err) == NotFound && query.Has("marker") && restarts < 3 {
			// The last object of the previous page has been deleted, so Ironic cannot continue from it.
			query.Del("marker")
			objects, restarts = nil, restarts+1
			continue
		}
		if err != nil {
			return nil, false, err
		}
		objects = append(objects, page...)
		if !more || len(page) == 0 {
			return objects, true, nil
		}
		query.Set("marker", recordOf(page[len(page)-1]).UUID)
	}
	return objects, false, nil
}

func (c Collection[T]) page(ctx context.Context, query url.Values) (objects []*T, more bool, err error) {
	var reply map[string]json.RawMessage
	// Unless asked for children, Ironic leaves out every node that is its own parent: see OwnParentDefect.
	req := request{method: http.MethodGet, path: []string{c.name}, query: query, withChildren: c.name == "nodes"}
	if err := c.client.call(ctx, req, &reply); err != nil {
		return nil, false, err
	}
	var rows []json.RawMessage
	if err := json.Unmarshal(reply[c.name], &rows); err != nil {
		return nil, false, &Error{Message: "Ironic sent a list of " + c.name + " of an unknown shape: " + err.Error()}
	}
	for _, row := range rows {
		object, err := decodeObject[T](row)
		if err != nil {
			return nil, false, err
		}
		objects = append(objects, object)
	}
	next := string(reply["next"])
	return objects, next != "" && next != "null", nil
}
