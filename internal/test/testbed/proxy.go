package testbed

import (
	"bytes"
	"context"
	"io"
	"maps"
	"net"
	"net/http"
	"strings"
)

type reply struct {
	status int
	header http.Header
	body   []byte
}

func jsonReply(status int, body string) reply {
	return reply{status, http.Header{"Content-Type": {"application/json"}}, []byte(body)}
}

func (i *Ironic) proxy(front Front) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		request := Request{Method: r.Method, Path: r.URL.Path, Query: r.URL.Query(), Header: r.Header.Clone(), Body: string(body)}
		fault := i.takeFault(request)
		if fault.Before != nil {
			fault.Before()
		}
		if fault.Reset {
			i.record(request)
			reset(w)
			return
		}

		var answer reply
		switch {
		case !front.admits(r):
			answer = jsonReply(http.StatusUnauthorized, `{"error":{"message":"Incorrect username or password","code":401}}`)
		case fault.Status != 0:
			answer = fault.reply()
		default:
			answer = i.forward(r, body)
		}
		request.Status, request.Reply = answer.status, string(answer.body)
		i.record(request)

		if fault.After != nil {
			fault.After()
		}
		if fault.LoseReply {
			panic(http.ErrAbortHandler)
		}
		maps.Copy(w.Header(), answer.header)
		w.WriteHeader(answer.status)
		_, _ = w.Write(answer.body)
	}
}

func reset(w http.ResponseWriter) {
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	if tcp, plain := conn.(*net.TCPConn); plain {
		_ = tcp.SetLinger(0)
	}
	_ = conn.Close()
}

func (f Front) admits(r *http.Request) bool {
	// Ironic shows its versions to anyone.
	if path := strings.Trim(r.URL.Path, "/"); f.Username == "" || path == "" || path == "v1" {
		return true
	}
	username, password, _ := r.BasicAuth()
	return username == f.Username && password == f.Password
}

func (i *Ironic) forward(r *http.Request, body []byte) reply {
	// A client that hangs up must not hide from the record what Ironic did with its request.
	ctx := context.WithoutCancel(r.Context())
	out, err := http.NewRequestWithContext(ctx, r.Method, *i.upstream.Load()+r.URL.RequestURI(), bytes.NewReader(body)) //nolint:gosec // The host is always the test's own Ironic.
	if err != nil {
		return errorReply(http.StatusBadGateway, err.Error())
	}
	// Ironic builds its links from the host, and they must lead back through the proxy.
	out.Host, out.Header = r.Host, r.Header.Clone()
	out.Header.Del("Accept-Encoding")
	answer, err := i.exchange(out)
	if err != nil {
		return errorReply(http.StatusBadGateway, err.Error())
	}
	return answer
}

func (i *Ironic) exchange(request *http.Request) (reply, error) {
	response, err := i.client.Do(request) //nolint:gosec // As in forward.
	if err != nil {
		return reply{}, err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	return reply{response.StatusCode, response.Header, body}, err
}
