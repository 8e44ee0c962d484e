package imagecache

import "time"

// Each route of the fill API takes a POST of a Request, and answers with a stream of apiEvent.
const (
	apiPrefix    = "/api/v1/"
	fillRoute    = apiPrefix + "fill"
	checkRoute   = apiPrefix + "check"
	lookRoute    = apiPrefix + "look"
	releaseRoute = apiPrefix + "release"
	// uploadRoute takes a multipart form: first the Request, then the file that it names.
	uploadRoute = apiPrefix + "upload"

	// apiRevision counts the releases that changed what a request means. The first is 1.
	apiRevision = 3
	// revisionHeader gives a server's revision. Those before revision 3 send none.
	revisionHeader = "Ironic-Cache-Revision"

	apiContentType = "application/x-ndjson"
	// apiHeartbeat lets a client tell a slow operation from a host that is gone.
	apiHeartbeat = 500 * time.Millisecond
	// maxAPIMessageBytes has room for the longest source URL with every byte escaped.
	maxAPIMessageBytes = 128 << 10
)

// apiRequest names the client's revision. Every older server refuses it, and so does nothing that it would misread.
type apiRequest struct {
	Request
	Revision int `json:"revision,omitempty"`
}

type apiState string

const (
	apiWorking   apiState = "working"
	apiDone      apiState = "done"
	apiNotCached apiState = "not_cached"
	apiFailed    apiState = "failed"
)

// apiEvent is one line of an answer. Any state but apiWorking ends the answer.
type apiEvent struct {
	State    apiState  `json:"state"`
	Progress *Progress `json:"progress,omitempty"`
	Entry    Entry     `json:"entry,omitzero"`
	Error    string    `json:"error,omitempty"`
}
