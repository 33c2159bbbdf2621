package rooms

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/shelfrank/shelfrank/api/route"
	"github.com/shelfrank/shelfrank/internal/testenv"
	"github.com/shelfrank/shelfrank/internal/testenv/browser"
	"github.com/shelfrank/shelfrank/internal/testenv/proxy"
	"github.com/shelfrank/shelfrank/internal/waitroom"
)

func TestThePageInChromium(t *testing.T) {
	chromium := browser.New(t)
	newTab := func(t testing.TB) browser.Tab { return browser.NewChromiumTab(chromium, t) }
	for name, test := range map[string]func(*sale){
		"joining and admission behind nginx": joinAndBeAdmittedBehindNginx,
		"a dropped stream":                   keepThePlaceWhenAStreamIsDropped,
		"seven tabs":                         func(s *sale) { shareOneTicketAndStream(s, 7) },
		"two tabs join again":                joinAgainInTwoTabs,
		"links":                              keepTheBetterTicketOfALink,
		"a link in a hidden tab":             followALinkInAHiddenTab,
		"a bad link during a join":           keepAJoinDespiteABadLink,
		"a clock that is set back":           beAdmittedAfterTheClockIsSetBack,
		"a lost answer":                      repeatAJoinWhoseAnswerWasLost,
		"failing proxies":                    hideThePlaceWhileAProxyFails,
		"refused streams":                    pollWhileStreamsAreRefused,
		"closing and reopening":              followClosingAndReopening,
		"the opening time":                   followTheOpeningTime,
		"a long time offline":                tellOfAPlaceLostWhileOffline,
		"a lost line":                        joinAgainWhenRedisLosesTheLine,
		"leaving":                            leaveTheLine,
		"blocked storage":                    keepThePlaceWithoutStorage,
		"an upgrade":                         keepATicketFromLocalStorage,
		"an upgrade after an earlier sale":   ignoreAForgottenTicketInLocalStorage,
		"screen readers and small screens":   stayCurrentAndFit,
	} {
		t.Run(name, func(t *testing.T) { test(newSale(t, newTab)) })
	}
	t.Run("an outage of Redis", func(t *testing.T) { hideThePlaceWhileRedisIsAway(newSale(t, newTab, "--room-heartbeat=500ms")) })
}

func TestThePageInFirefox(t *testing.T) {
	s := newSale(t, nil)
	s.newTab = browser.NewFirefox(t).NewTab
	last, ahead := shareOneTicketAndStream(s, 3)
	survivesADroppedStream(s, last, ahead)
	isAdmitted(s, last)
}

func joinAndBeAdmittedBehindNginx(s *sale) {
	ahead := []waitroom.Ticket{s.join(), s.join()}
	p := s.open(insecure(proxy.Nginx(s.t, s.URL, "/queue")) + "/rooms/drop/")
	p.seesPosition(3)
	p.await(`!isSecureContext`)
	s.join()
	p.reload()
	p.seesPosition(3)
	s.awaitStreams(1)
	s.leave(ahead...)
	p.seesPosition(1)
	p.await(`document.querySelector("progress").value === 66`)
	isAdmitted(s, p)
}

// isAdmitted lets everybody in, and uses up the pass with which the tab reaches the shop.
func isAdmitted(s *sale, p tab) {
	s.patch(`{"paused":false,"capacity":10}`)
	p.sees("h1", "Checkout")
	pass, err := p.Evaluate(`document.getElementById("pass").textContent`)
	must(s.t, err)
	wantJSON(s.t, s.succeed(route.Read, http.MethodPost, drop+"/verify", fmt.Sprintf(`{"pass":%q,"consume":true}`, pass)), `{"valid":true,"userId":null}`)
}

func keepThePlaceWhenAStreamIsDropped(s *sale) {
	ahead := s.join()
	survivesADroppedStream(s, s.open(s.page), ahead)
	s.wantTickets(2, 1)
}

func survivesADroppedStream(s *sale, p tab, ahead waitroom.Ticket) {
	p.seesPosition(2)
	s.awaitStreams(1)
	s.leave(ahead)
	p.seesPosition(1) // so the stream works
	s.proxy.Fail(proxy.Freeze, apiCalls)
	s.proxy.DropServerSide()
	s.awaitStreams(0)
	p.skip(40 * time.Second) // of the default grace period of 60
	p.seesNoPlace("Reconnecting")
	s.proxy.Mend()
	p.seesPosition(1)
	s.awaitStreams(1)
}

// shareOneTicketAndStream opens tabs and closes all but one, which it leaves behind one other buyer.
func shareOneTicketAndStream(s *sale, count int) (last tab, ahead waitroom.Ticket) {
	first, ahead := s.join(), s.join()
	tabs := make([]tab, count)
	for i := range tabs {
		tabs[i] = s.blankTab()
	}
	// No tab learns of a ticket before it has asked for one.
	s.proxy.Fail(proxy.HoldAnswer, joins)
	var opening sync.WaitGroup
	for _, p := range tabs {
		opening.Go(func() {
			if err := p.Navigate(s.page); err != nil {
				s.t.Error(err)
			}
		})
	}
	opening.Wait()
	testenv.Eventually(s.t, "a tab has tried to join", func() bool { return s.proxy.Count(joins) > 0 })
	tabs[0].reload() // so that there is a second try without waiting for the first to time out
	testenv.Eventually(s.t, "the tabs have tried again", func() bool { return s.proxy.Count(joins) > 1 })
	s.proxy.Mend()
	for _, p := range tabs {
		p.seesPosition(3)
	}
	s.awaitStreams(1)
	s.wantTickets(3, 3)

	// The tab that loaded last nearly always has the stream, and passes it on when it closes.
	tabs[1].reload()
	tabs[1].seesPosition(3)
	s.awaitStreams(1)
	for _, p := range tabs[1:] {
		must(s.t, p.Close())
	}
	s.leave(first)
	tabs[0].seesPosition(2)
	s.awaitStreams(1)
	return tabs[0], ahead
}

func joinAgainInTwoTabs(s *sale) {
	first := s.joinAs("7")
	tabs := []tab{s.open(s.page + "#ticket=" + first.ID)}
	tabs[0].seesPosition(1)
	tabs = append(tabs, s.open(s.page))
	s.leave(first)
	for _, p := range tabs {
		p.sees("#join", "")
	}
	for _, p := range tabs {
		p.run(`document.getElementById("join").click()`)
	}
	for _, p := range tabs {
		p.seesPosition(1)
	}
	s.wantTickets(2, 1)
}

func keepTheBetterTicketOfALink(s *sale) {
	best, good, worse := s.joinAs("1"), s.joinAs("2"), s.joinAs("3")
	p := s.open(s.page + "#ticket=" + good.ID[:10])
	p.seesNoPlace("This link holds no place")
	for _, step := range []struct {
		linked   string
		position int
	}{{good.ID, 2}, {good.ID[:10], 2}, {"", 2}, {worse.ID, 2}, {best.ID + ").", 1}} {
		must(s.t, p.Navigate("about:blank"))
		must(s.t, p.Navigate(s.page+"#ticket="+step.linked))
		p.seesPosition(step.position)
		p.await(`location.hash === ""`)
	}
	s.wantTickets(3, 3)
}

func followALinkInAHiddenTab(s *sale) {
	p := s.openAfter(`Object.defineProperty(document, "hidden", { value: true })`)
	p.click("#leave")
	p.click("#confirm-leave")
	p.seesNoPlace("You left the line")
	p.run(fmt.Sprintf(`location.hash = "ticket=%s"`, s.joinAs("7").ID))
	p.seesPosition(1)
}

func keepAJoinDespiteABadLink(s *sale) {
	s.proxy.Fail(proxy.LoseAnswer, joins)
	p := s.open(s.page)
	p.sees("#detail", "Trying again")
	p.run(`location.hash = "ticket=CUTOFF"`)
	p.await(`location.hash === ""`)
	s.proxy.Mend()
	p.eventuallySees("#position", "1")
	s.wantTickets(1, 1)
}

func beAdmittedAfterTheClockIsSetBack(s *sale) {
	p := s.open(s.page)
	p.seesPosition(1)
	p.skip(-time.Hour)
	isAdmitted(s, p)
}

func repeatAJoinWhoseAnswerWasLost(s *sale) {
	s.patch(`{"paused":false}`)
	s.proxy.Fail(proxy.LoseAnswer, joins)
	p := s.open(s.page)
	p.sees("#detail", "Trying again")
	s.proxy.Fail(proxy.HoldAnswer, joins)
	before := s.proxy.Count(joins)
	p.reload()
	testenv.Eventually(s.t, "the reloaded page joins", func() bool { return s.proxy.Count(joins) > before })
	s.proxy.Mend()
	isAdmitted(s, p)
	s.wantTickets(1, 0)

	// Coming back after the purchase neither joins nor leads to the checkout.
	must(s.t, p.Navigate(s.page))
	p.seesNoPlace("Your visit is over")
	s.wantTickets(1, 0)
}

func hideThePlaceWhileAProxyFails(s *sale) {
	p := s.open(s.page)
	for _, fault := range []proxy.Fault{proxy.NotFound, proxy.BadGateway, proxy.Freeze} {
		p.eventuallySees("#position", "1")
		s.proxy.Fail(fault, apiCalls)
		s.proxy.Cut()
		if fault == proxy.Freeze {
			p.skip(40 * time.Second)
		}
		p.eventuallySees("h1", "Reconnecting")
		s.proxy.Mend()
	}
	p.eventuallySees("#position", "1")
	s.wantTickets(1, 1)
}

func hideThePlaceWhileRedisIsAway(s *sale) {
	p := s.open(s.page)
	p.seesPosition(1)
	s.awaitStreams(1)
	s.redisOutage.Store(true)
	p.seesNoPlace("Reconnecting")
	before := s.proxy.Count(polls)
	testenv.Eventually(s.t, "the page tries for another replica", func() bool { return s.proxy.Count(polls) > before })
	s.redisOutage.Store(false)
	p.seesPosition(1)
}

func pollWhileStreamsAreRefused(s *sale) {
	ahead := s.join()
	s.proxy.Fail(proxy.BadGateway, streams)
	p := s.open(s.page)
	p.seesPosition(2)
	s.leave(ahead)
	p.eventuallySees("#position", "1")
}

func followClosingAndReopening(s *sale) {
	p := s.open(s.page)
	p.seesPosition(1)
	s.patch(`{"closed":true}`)
	p.seesNoPlace("The line has closed")
	p.photograph("closed")
	s.patch(`{"closed":false}`)
	p.skip(time.Minute)
	p.eventuallySees("h1", "The line is open again")
	p.click("#join")
	p.seesPosition(1)

	s.patch(`{"closed":true}`)
	p.seesNoPlace("The line has closed")
	s.patch(`{"closed":false}`)
	p.reload()
	p.seesPosition(1)
}

func followTheOpeningTime(s *sale) {
	s.patch(`{"opensAt":"2100-01-01T10:00:00Z"}`)
	p := s.blankTab()
	_, err := chromedp.Call(p.Tab.(browser.ChromiumTab), emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: "Asia/Tokyo"})
	must(s.t, err)
	_, err = chromedp.Call(p.Tab.(browser.ChromiumTab), emulation.SetLocaleOverride, emulation.SetLocaleOverrideParams{Locale: "en-US"})
	must(s.t, err)
	must(s.t, p.Navigate(s.page))
	p.seesNoPlace("You are early")
	p.await(`/7:00\sPM GMT\+9/.test(document.body.innerText) && !document.getElementById("notice").textContent`)
	s.patch(`{"opensAt":"2100-01-01T11:00:00Z"}`)
	p.sees("#detail", "8:00")
	p.sees("#notice", "The opening time has changed")
	p.photograph("early")

	s.patch(`{"opensAt":null}`)
	p.seesPosition(1)
	s.patch(`{"opensAt":"2100-01-01T12:00:00Z"}`)
	p.sees("#detail", "9:00")
	p.sees("#notice", "The opening time has changed")
}

func tellOfAPlaceLostWhileOffline(s *sale) {
	p := s.open(s.page)
	p.seesPosition(1)
	s.proxy.Fail(proxy.Offline, apiCalls)
	s.proxy.Cut()
	p.eventuallySees("h1", "Reconnecting")
	p.skip(11 * time.Minute)
	s.loseLine()
	s.proxy.Mend()
	p.eventuallySees("h1", "You lost your place")
	p.sees("#join", "")
	p.photograph("lost")
	s.wantTickets(0, 0)

	s.patch(`{"requireUser":true}`)
	p.skip(time.Minute)
	p.eventuallySees("#detail", "Go back to the shop")
	p.await(fmt.Sprintf(`document.getElementById("join").hidden && document.getElementById("shop").href === %q`, s.shop+"/"))
	p.click("#shop")
	p.sees("h1", "Checkout")
}

func joinAgainWhenRedisLosesTheLine(s *sale) {
	s.join()
	p := s.open(s.page)
	p.seesPosition(2)
	s.loseLine()
	p.seesPosition(1)
	p.sees("#notice", "You lost your earlier place")

	s.patch(`{"requireUser":true,"shopUrl":"https://shop.example/sale"}`)
	s.loseLine()
	p.seesNoPlace("You lost your place")
	p.await(shows("#shop", "") + ` && document.getElementById("shop").href === "https://shop.example/sale"`)
}

func leaveTheLine(s *sale) {
	p := s.open(s.page)
	p.click("#leave")
	p.photograph("leaving")
	p.click("#stay")
	s.wantTickets(1, 1)

	s.proxy.Fail(proxy.Offline, "^DELETE")
	p.click("#leave")
	p.click("#confirm-leave")
	p.seesNoPlace("Leaving the line")
	s.proxy.Mend()
	p.eventuallySees("h1", "You left the line")
	p.await(`document.activeElement.id === "headline"`)
	p.reload()
	p.seesNoPlace("You left the line")
	s.wantTickets(1, 0)
}

// openAfter opens the page in a Chromium tab that runs a script before each load.
func (s *sale) openAfter(script string) tab {
	p := s.blankTab()
	_, err := chromedp.Call(p.Tab.(browser.ChromiumTab), page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: script})
	must(s.t, err)
	must(s.t, p.Navigate(s.page))
	return p
}

func keepThePlaceWithoutStorage(s *sale) {
	p := s.openAfter(`for (const name of ["indexedDB", "localStorage"]) Object.defineProperty(window, name, { get() { throw new Error("blocked") } })`)
	p.seesPosition(1)
	p.reload()
	p.seesPosition(1)
	s.wantTickets(1, 1)
}

func keepATicketFromLocalStorage(s *sale) {
	s.openAfter(fmt.Sprintf(`localStorage.setItem("shelfrank.ticket.drop", %q)`, s.join().ID)).seesPosition(1)
	s.wantTickets(1, 1)
}

func ignoreAForgottenTicketInLocalStorage(s *sale) {
	s.openAfter(`localStorage.setItem("shelfrank.ticket.drop", "A".repeat(26))`).seesPosition(1)
}

func stayCurrentAndFit(s *sale) {
	ahead := make([]waitroom.Ticket, 11)
	for i := range ahead {
		ahead[i] = s.join()
	}
	s.patch(`{"redirectUrl":null}`)
	p := s.open(s.page)
	p.sees("#announcement", "Position 12.")
	p.photograph("waiting")
	s.leave(ahead[0])
	p.seesPosition(11)
	p.await(`document.getElementById("announcement").textContent === ""`)
	s.leave(ahead[1:]...)
	p.sees("#announcement", "Position 1.")
	s.patch(`{"paused":false}`)
	p.seesNoPlace("It is your turn")
	p.photograph("admitted")

	// An unknown room has a page that says so, on which no stray script runs.
	unknown := s.URL + "/rooms/%3Cscript%3E"
	if got := testenv.Send(s.t, http.MethodGet, unknown, "", "").Status; got != http.StatusNotFound {
		s.t.Errorf("an unknown room answers %d", got)
	}
	must(s.t, p.Navigate(unknown))
	p.sees("h1", "There is no waiting room here")
	p.await(`(document.body.append(Object.assign(document.createElement("script"), {text: "window.ran = true"})), !window.ran)`)
}
