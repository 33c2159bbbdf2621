package upgrade_test

import (
	"go.temporal.io/sdk/client"

	"github.com/shelfrank/shelfrank/internal/testenv"
)

// askEveryRoute asks each route without a key and with one.
func (c *checker) askEveryRoute() {
	c.stage = "routes"
	c.askBoth(sameFields, "ingest", `POST /api/v1/events [{"eventType":"PRODUCT_VIEWED","productId":"tee-m"},{"eventType":"PRODUCT_LIKED"}]`)
	c.askBoth(sameValues, "ingest", `POST /api/v1/events?preset=segment {"type":"identify"}`)
	c.awaitBooking()
	c.begin("routes")
	c.askBoardRoutes()
	c.askRoomRoutes()

	c.askBoth(sameFields, "admin", "PUT /api/v1/blocks/tee")
	c.askBoth(sameFields, "admin", "GET /api/v1/blocks")
	c.askBoth(sameFields, "admin", "DELETE /api/v1/blocks/tee")
	c.askBoth(sameValues, "admin", "DELETE /api/v1/users/ann?dryRun=true")
	c.askBoth(sameValues, "admin", "DELETE /api/v1/users/ann")
	c.askBoth(sameValues, "read", "GET /api/v1/key")
	c.askBoth(sameFields, "read", "GET /api/v1/status")
	for _, path := range []string{"/", "/rooms/drop", "/openapi.json"} {
		c.askBoth(statusOnly, "read", "GET "+path)
	}
	for _, request := range []string{
		"GET /healthz", "GET /readyz",
		"GET /api/v1/rankings?size=0", "GET /api/v1/nothing", "POST /api/v1/rankings", "PUT /api/v1/blocks/mug",
	} {
		c.askBoth(sameValues, "read", request)
	}
}

func (c *checker) askBoth(level strictness, key, request string) {
	c.t.Helper()
	c.request(level, "", request)
	c.request(level, key, request)
}

func (c *checker) askBoardRoutes() {
	for _, format := range []string{"&format=json", "&format=csv"} {
		c.askBoth(sameValues, "read", "GET /api/v1/rankings?period=weekly&date=2025-03-12&size=2&page=1"+format)
		c.askBoth(sameValues, "read", "GET /api/v1/rankings/hourly?hour={yesterday}T11:00:00%2B09:00"+format)
		c.askBoth(sameValues, "read", "GET /api/v1/rankings/trending?hour={yesterday}T12:00:00%2B09:00"+format)
		c.askBoth(sameValues, "read", "GET /api/v1/rankings/export?period=monthly&date=2025-03-01&by=revenue"+format)
		c.askBoth(sameValues, "admin", "GET /api/v1/rankings/preview?period=monthly&date=2025-03-01&weights=view=1"+format)
	}
	for _, path := range []string{"groups", "weights", "products/unknown", "products/tee/history?date=2025-03-12"} {
		c.askBoth(sameValues, "read", "GET /api/v1/"+path)
	}
	// These hold ranks on today's boards and on the newest published ones.
	for _, path := range []string{
		"rankings?period=weekly", "rankings?period=monthly", "products/secret", "products/tee?period=monthly&date=2025-03-01", "products/tee-m",
		"products/tee/history?hour={yesterday}T12:00:00%2B09:00", "ranks?productId=tee&productId=unknown&period=monthly&date=2025-03-01",
	} {
		c.askBoth(sameFields, "read", "GET /api/v1/"+path)
	}
}

// askRoomRoutes uses the rooms that the release stored. The room drop admits one buyer at a time.
func (c *checker) askRoomRoutes() {
	const drop = "/api/v1/rooms/drop"
	c.askBoth(sameValues, "read", "GET /api/v1/rooms")
	c.askBoth(sameValues, "read", "GET "+drop)
	admitted := c.request(sameFields, "ingest", "POST "+drop+`/tickets {"userId":"bob"}`)
	c.remember("admitted", admitted, "ticket")
	c.remember("pass", admitted, "pass")
	c.remember("waiting", c.request(sameFields, "", "POST "+drop+"/tickets"), "ticket")
	c.askBoth(sameFields, "read", "GET "+drop+"/tickets/{admitted}")
	c.askBoth(sameFields, "read", "GET "+drop+"/tickets/{waiting}")
	c.askBoth(sameFields, "read", "DELETE "+drop+"/tickets/{waiting}")
	c.askBoth(sameFields, "read", "GET "+drop+"/tickets/{waiting}/events")
	c.askBoth(sameValues, "read", "POST "+drop+`/verify {"pass":"{pass}","consume":true}`)
	c.askBoth(sameValues, "read", "POST "+drop+`/verify {"pass":"{pass}"}`)
	c.askBoth(sameFields, "ingest", `POST /api/v1/rooms/members/tickets {"userId":"bob"}`)
	for _, room := range []string{"members", "sold-out", "deleted"} {
		c.request(sameValues, "", "POST /api/v1/rooms/"+room+"/tickets")
	}
	c.askBoth(sameValues, "admin", `PUT /api/v1/rooms/new {"capacity":3}`)
	c.askBoth(sameValues, "admin", `PATCH /api/v1/rooms/new {"paused":true}`)
	c.askBoth(sameValues, "admin", "DELETE /api/v1/rooms/new")
}

// askStatus needs boards that wait for a build, and a schedule that has run and will again, to see every field.
func (c *checker) askStatus() {
	schedule := c.temporal.ScheduleClient().GetHandle(c.t.Context(), c.Namespace+"-carry-over")
	describe := func() *client.ScheduleDescription {
		described, err := schedule.Describe(c.t.Context())
		c.must(err)
		return described
	}
	// Temporal can drop the first of two changes that arrive together, so each is awaited.
	c.must(schedule.Unpause(c.t.Context(), client.ScheduleUnpauseOptions{}))
	testenv.Eventually(c.t, "the schedule is active", func() bool { return !describe().Schedule.State.Paused })
	c.must(schedule.Trigger(c.t.Context(), client.ScheduleTriggerOptions{}))
	testenv.Eventually(c.t, "the schedule has run", func() bool { return len(describe().Info.RecentActions) > 0 })
	c.command(sameFields, "status --format json")
}

// runEveryCommand covers the commands with a --format that no earlier stage ran.
func (c *checker) runEveryCommand() {
	c.stage = "commands"
	for _, board := range []string{"--period weekly --date 2025-03-12", "--from 2025-03-01 --to 2025-03-31 --by revenue --all", "--date 2025-03-10 --weights view=1"} {
		c.command(sameValues, "top "+board+" --format json")
		c.command(sameValues, "top "+board+" --format csv")
	}
	for _, command := range []string{
		"rooms set new --capacity 2", "rooms pause new", "rooms resume new", "rooms close new", "rooms reopen new", "rooms show drop", "rooms delete new",
		"keys create --scope read --name new --expires 90d --rate-limit 60/1m", "runs", "runs {run}", "rebuild", "verify",
	} {
		c.command(sameFields, command+" --format json")
	}
}
