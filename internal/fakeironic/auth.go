package fakeironic

import (
	"crypto/subtle"
	"net/http"
)

// authorize answers 401 and returns false unless the request may go on.
func (s *Server) authorize(w http.ResponseWriter, r *http.Request) bool {
	if s.options.Username == "" || r.URL.Path == "/" || r.URL.Path == "/v1" {
		return true
	}
	username, password, sent := r.BasicAuth()
	if username == s.options.Username && subtle.ConstantTimeCompare([]byte(password), []byte(s.options.Password)) == 1 {
		return true
	}
	message := "Incorrect username or password"
	if !sent {
		message = "Authorization required"
	}
	w.Header().Set("WWW-Authenticate", `Basic realm="Baremetal API"`)
	writeReply(w, http.StatusUnauthorized, encode(object{"error": object{"message": message, "code": http.StatusUnauthorized}}))
	return false
}
