// Command checkout is a tiny shop that sells one unit to each user, behind a waiting room.
// docs/waiting-room.md says how to run it.
package main

import (
	"flag"
	"log"
	"net/http"
	"os"
	"time"
)

func main() {
	listen := flag.String("listen", "127.0.0.1:3000", "address to serve the shop on")
	address := flag.String("shelfrank", "http://127.0.0.1:8080", "address of the shelfrank API")
	name := flag.String("room", "drop", "name of the waiting room")
	stock := flag.Int("stock", 100, "units for sale")
	flag.Parse()

	room := waitingRoom{
		address: *address, name: *name,
		ingestKey: os.Getenv("INGEST_KEY"), readKey: os.Getenv("READ_KEY"),
	}
	server := http.Server{Addr: *listen, Handler: newShop(room, *stock), ReadHeaderTimeout: 5 * time.Second}
	log.Printf("open http://%s/sign-in?user=7", *listen)
	log.Fatal(server.ListenAndServe())
}
