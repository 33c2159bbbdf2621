// Command checkout is a tiny shop that sells one unit to each user, behind a waiting room.
// docs/waiting-room.md says how to run it.
package main

import (
	"cmp"
	"flag"
	"log"
	"net"
	"net/http"
	"os"
	"time"
)

func main() {
	listen := flag.String("listen", "127.0.0.1:3000", "address to serve the shop on")
	address := flag.String("shelfrank", apiAddress(), "address of the shelfrank API; the default follows SHELFRANK_HTTP_ADDR")
	name := flag.String("room", "drop", "name of the waiting room")
	stock := flag.Int("stock", 100, "units for sale")
	flag.Parse()

	room := waitingRoom{
		address: *address, name: *name,
		ingestKey: os.Getenv("INGEST_KEY"), readKey: os.Getenv("READ_KEY"), adminKey: os.Getenv("ADMIN_KEY"),
	}
	server := http.Server{Addr: *listen, Handler: newShop(room, *stock), ReadHeaderTimeout: 5 * time.Second}
	log.Printf("open http://%s", *listen)
	log.Fatal(server.ListenAndServe())
}

// apiAddress is where an API with this process's settings can be reached.
func apiAddress() string {
	host, port, _ := net.SplitHostPort(os.Getenv("SHELFRANK_HTTP_ADDR")) // both are empty if it is not set
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return "http://" + net.JoinHostPort(host, cmp.Or(port, "8080"))
}
