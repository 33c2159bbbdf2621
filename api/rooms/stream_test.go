package rooms

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/shelfrank/shelfrank/api/route"
	"github.com/shelfrank/shelfrank/internal/testenv"
	"github.com/shelfrank/shelfrank/internal/testenv/proxy"
	"github.com/shelfrank/shelfrank/internal/waitroom"
)

func TestAStreamOpenedAfterAdmissionStartsWithIt(t *testing.T) {
	first := newReplica(t, `{"capacity":1}`)
	holder, ticket := first.join(), first.join()
	first.leave(holder)
	if got := listen(t, noKey, first.another().URL, ticket).next(); got.State != waitroom.Admitted || got.Pass == "" {
		t.Errorf("the first event is %+v", got)
	}
}

func TestAStreamFollowsATicketToItsEnd(t *testing.T) {
	first := newReplica(t, `{"capacity":1}`)
	ahead := []waitroom.Ticket{first.join(), first.join(), first.join(), first.join()}
	ticket := first.join()
	stream := listen(t, noKey, first.another().URL, ticket)
	for i, leaver := range ahead {
		got := stream.next()
		for int(got.Position) == 5-i { // only the estimate changed
			got = stream.next()
		}
		if int(got.Position) != 4-i || got.ProgressPercent != 25*i {
			t.Fatalf("after %d left: %+v", i, got)
		}
		first.leave(leaver)
	}
	stream.until(waitroom.Admitted)
	first.leave(ticket)
	if got := stream.next(); got.Reason != waitroom.Finished || stream.message() != "" {
		t.Errorf("the stream must end with the ticket: %+v", got)
	}
}

func TestOpenStreamsAreLimited(t *testing.T) {
	r := newReplica(t, `{"capacity":1}`, "--room-streams-per-address=1", "--room-max-streams=2")
	ticket := r.join()
	stream := listen(t, noKey, r.URL, ticket)
	if got := r.request(noKey, http.MethodGet, eventsPath(ticket), ""); got.status != http.StatusTooManyRequests {
		t.Errorf("an address's second stream: %d", got.status)
	}
	listen(t, route.Read, r.URL, ticket)
	if got := r.request(route.Read, http.MethodGet, eventsPath(ticket), ""); got.status != http.StatusServiceUnavailable {
		t.Errorf("a replica's third stream: %d", got.status)
	}
	must(t, stream.Close())
	testenv.Eventually(t, "the closed stream no longer counts", func() bool { return r.api.streams.count() == 1 })
	listen(t, noKey, r.URL, ticket)
}

func TestAReaderThatStallsIsDropped(t *testing.T) {
	r := newReplica(t, `{"capacity":1}`, "--room-heartbeat=1ns", "--room-write-timeout=100ms")
	// Small buffers at both ends soon fill with heartbeats.
	server := httptest.NewUnstartedServer(r.Config.Handler)
	server.Config.ConnState = func(connection net.Conn, _ http.ConnState) { _ = connection.(*net.TCPConn).SetWriteBuffer(1) }
	server.Start()
	defer server.Close()
	connection, err := new(net.Dialer).DialContext(t.Context(), "tcp", server.Listener.Addr().String())
	must(t, err)
	defer func() { _ = connection.Close() }()
	must(t, connection.(*net.TCPConn).SetReadBuffer(1))
	must(t, newRequest(t, noKey, http.MethodGet, server.URL+eventsPath(r.join()), "").Write(connection))
	_, err = connection.Read(make([]byte, 1)) // the stream is open
	must(t, err)
	testenv.Eventually(t, "the stream is dropped", func() bool { return r.api.streams.count() == 0 })
}

// Against the defaults, 15 s of heartbeat and 60 s of proxy_read_timeout, time runs 20 times as fast.
func TestAnIdleStreamStaysOpenBehindNginx(t *testing.T) {
	const heartbeat, proxyTimeout = 750 * time.Millisecond, 3 * time.Second
	r := newReplica(t, `{"capacity":1,"paused":true}`, "--room-heartbeat="+heartbeat.String())
	ticket := r.join()
	// A buffered event would come only when the stream ends, which it never does.
	stream := listen(t, noKey, proxy.Nginx(t, r.URL, "", fmt.Sprintf("proxy_read_timeout %s;", proxyTimeout)), ticket)
	if got := stream.next(); got != ticket {
		t.Fatalf("the first event is %+v", got)
	}
	for range 2 * proxyTimeout / heartbeat {
		if got := stream.message(); !strings.HasPrefix(got, ": ") {
			t.Fatalf("the idle stream brought %q", got)
		}
	}
	r.patch(`{"paused":false}`)
	stream.until(waitroom.Admitted)
}

func TestTheHeartbeatFitsTheGracePeriod(t *testing.T) {
	r := newReplica(t, `{"capacity":1,"paused":true,"graceSeconds":600}`)
	ticket := r.join()
	stream := listen(t, noKey, r.URL, ticket)
	r.patch(`{"graceSeconds":50}`)
	// The stream must end, or its reader would go on expecting the old heartbeat.
	for ended := false; !ended; {
		ended = stream.message() == ""
	}
	before, after := stream.header.Get("Heartbeat-Seconds"), listen(t, noKey, r.URL, ticket).header.Get("Heartbeat-Seconds")
	if before != "15" || after != "12.5" {
		t.Errorf("the heartbeat went from %s to %s seconds", before, after)
	}
}
