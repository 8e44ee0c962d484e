//go:build linux

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"strings"
)

type document map[string]any

func routeRedfishRoot(mux *http.ServeMux) {
	mux.HandleFunc("GET /redfish/v1/{$}", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, document{"Id": "root", "Name": "root", "RedfishVersion": "1.6.0", "Systems": document{"@odata.id": "/redfish/v1/Systems"}}, nil)
	})
}

// routeBMC serves as much of Redfish as power control needs, and the disk for the deploy interface "lab".
func (s *server) routeBMC(mux *http.ServeMux) {
	system := fmt.Sprintf("/redfish/v1/Systems/%d", s.number)
	s.route(mux, "GET "+system, func(context.Context, *http.Request) (document, error) {
		return document{
			"@odata.id": system, "Id": "system", "Name": "system", "Manufacturer": "kube-lab", "UUID": fmt.Sprintf("00000000-0000-4000-8000-%012d", s.number),
			"PowerState": map[bool]string{true: "On", false: "Off"}[s.on],
			"Boot":       document{"BootSourceOverrideEnabled": "Continuous", "BootSourceOverrideTarget": "Hdd", "BootSourceOverrideMode": "UEFI"},
			"Actions": document{"#ComputerSystem.Reset": document{
				"target": system + "/Reset", "ResetType@Redfish.AllowableValues": []string{"On", "ForceOff", "ForceRestart"},
			}},
		}, nil
	})
	s.route(mux, "POST "+system+"/Reset", func(ctx context.Context, r *http.Request) (document, error) {
		var reset struct{ ResetType string }
		err := json.NewDecoder(r.Body).Decode(&reset)
		if err == nil && strings.HasPrefix(reset.ResetType, "Force") {
			err = s.powerOff(ctx)
		}
		if err == nil && reset.ResetType != "ForceOff" {
			err = s.powerOn(ctx)
		}
		return nil, err
	})
	s.route(mux, "PUT "+system+"/Disk", func(ctx context.Context, r *http.Request) (document, error) {
		var info instanceInfo
		if err := json.NewDecoder(r.Body).Decode(&info); err != nil {
			return nil, err
		}
		return nil, s.write(ctx, info)
	})
	s.route(mux, "DELETE "+system+"/Disk", func(context.Context, *http.Request) (document, error) { return nil, s.erase() })
}

// routeHands serves what only someone in the room could see or do.
func (s *server) routeHands(mux *http.ServeMux) {
	path := fmt.Sprintf("/servers/%d", s.number)
	s.route(mux, "GET "+path, func(context.Context, *http.Request) (document, error) {
		return document{"on": s.on, "writes": s.writes}, nil
	})
	s.route(mux, "POST "+path+"/plug/{bridge}", func(ctx context.Context, r *http.Request) (document, error) {
		return nil, s.plugInto(ctx, r.PathValue("bridge"))
	})
	s.route(mux, "POST "+path+"/break", func(ctx context.Context, _ *http.Request) (document, error) {
		s.dead = true
		return nil, s.powerOff(ctx)
	})
}

// route lets one request at a time work on the server. The work goes on if its client leaves.
func (s *server) route(mux *http.ServeMux, pattern string, work func(context.Context, *http.Request) (document, error)) {
	mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.dead && strings.HasPrefix(r.URL.Path, "/redfish/") {
			panic(http.ErrAbortHandler) // This drops the connection.
		}
		answer, err := work(context.WithoutCancel(r.Context()), r)
		reply(w, answer, err)
	})
}

func reply(w http.ResponseWriter, answer document, err error) {
	switch {
	case err != nil:
		log.Print(err)
		http.Error(w, err.Error(), http.StatusInternalServerError)
	case answer == nil:
		w.WriteHeader(http.StatusNoContent)
	default:
		w.Header().Set("Content-Type", "application/json")
		if err := json.NewEncoder(w).Encode(answer); err != nil {
			log.Print(err)
		}
	}
}
