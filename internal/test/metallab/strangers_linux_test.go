package metallab_test

import (
	"crypto/tls"
	"net"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

// servesCDOnlyToItsBMC waits until the owner's BMC has fetched a virtual CD, and then asks for it as others.
func (l *lab) servesCDOnlyToItsBMC(owner, other host) {
	l.await(owner.Name+"'s BMC to fetch a CD", func() bool { return len(l.lines(owner, "fetched.log")) > 0 })
	cd, err := url.Parse(l.lines(owner, "fetched.log")[0])
	if err != nil {
		l.t.Fatal(err)
	}
	l.equal("where the BMC fetched its CD", cd.Scheme+"://"+cd.Hostname(), "https://"+bootstrapIPForBMCs)
	status := func(m machine, address string, options ...string) string {
		// curl fails where nothing answers in that protocol, and then prints 000.
		out, _ := l.command(m, append([]string{
			"curl", "--silent", "--insecure", "--location", "--max-time", "20", "--output", "/dev/null", "--write-out", "%{http_code}", address,
		}, options...)...).Output()
		return string(out)
	}

	answers := map[string]int{}
	for _, listener := range regexp.MustCompile(`(?m)^LISTEN +\d+ +\d+ +\S+:(\d+)`).FindAllStringSubmatch(l.run(bootstrapHost, "ss", "-ltn"), -1) {
		for _, server := range []string{"http://" + bootstrapIP, "https://" + bootstrapIP, "http://" + bootstrapIPForBMCs, "https://" + bootstrapIPForBMCs} {
			address := server + ":" + listener[1] + cd.RequestURI()
			answer := status(neighbour, address)
			if answers[answer]++; answer == "200" || answer == "" {
				l.t.Errorf("a neighbour asked for %s, and got %q", address, answer)
			}
		}
	}
	l.t.Logf("a neighbour's requests for %s, by their status: %v", cd.Path, answers)
	l.equal("the neighbour reaches the bootstrap host", status(neighbour, "http://"+bootstrapIP+":6180/boot.ipxe"), "200")
	l.equal("another host's BMC gets the CD", status(bmcs, cd.String(), "--interface", other.bmcIP()) == "200", false)
	l.equal("the CD was there all the while, for its own BMC", status(bmcs, cd.String(), "--interface", owner.bmcIP(), "--head"), "200")
}

// agentRefusesAnotherCA moves the cable of a host whose agent runs to an impostor, for one heartbeat.
// The impostor's certificate is from another "bootstrap init" for the same address, so only its CA is wrong.
func (l *lab) agentRefusesAnotherCA(h host) {
	dir := l.t.TempDir()
	l.run(impostor, filepath.Join(l.dir, "bootstrap", "terraform-provider-ironic"), "bootstrap", "init", "--ip", bootstrapIP, "--dir", dir)
	certificate, err := tls.LoadX509KeyPair(filepath.Join(dir, "secrets", "tls.crt"), filepath.Join(dir, "secrets", "tls.key"))
	if err != nil {
		l.t.Fatal(err)
	}
	var listener *net.TCPListener
	l.on(impostor, func() (err error) {
		listener, err = net.ListenTCP("tcp4", &net.TCPAddr{IP: net.ParseIP(bootstrapIP), Port: 6385})
		return err
	})
	defer listener.Close()

	tap := strings.Replace(h.Name, "host-", "tap", 1)
	l.run(bootstrapHost, "ip", "link", "set", tap, "master", "br2")
	defer l.run(bootstrapHost, "ip", "link", "set", tap, "master", "br0")
	if err := listener.SetDeadline(time.Now().Add(3 * time.Minute)); err != nil {
		l.t.Fatal(err)
	}
	connection, err := listener.Accept()
	if err != nil {
		l.t.Fatalf("the agent of %s did not call: %v", h.Name, err)
	}
	defer connection.Close()
	if tls.Server(connection, &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}).HandshakeContext(l.t.Context()) == nil {
		l.t.Fatalf("the agent of %s accepted the impostor", h.Name)
	}
	l.await("the agent to say why it refused", func() bool {
		return strings.Contains(l.logged(h, "serial.log"), "certificate verify failed: unable to get local issuer certificate")
	})
}
