package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

// newSales has orders of one day: a hat's two sizes, a sold-out cap, a hidden belt, a blocked fee and a scarf.
func newSales(t *testing.T) commandLine {
	c := newCommandLine(t, map[string]string{
		"products.csv": "productId,productName,parentId,brandName,categories,inStock,hidden\nhat,Hat,,Acme,Hats,true,false\nhat-s,S,hat,,,true,false\nhat-m,M,hat,,,true,false\n" +
			"cap,Cap,,Other,Hats,false,false\nbelt,Belt,,Acme,Belts,true,true\nscarf,Scarf,,Acme,Scarves,true,false\n",
		"orders.csv": "orderId,productId,quantity,finalAmount,occurredAt\n1,hat-s,1,10,2020-02-03\n1,hat-m,2,20,2020-02-03\n2,hat-s,1,10,2020-02-03\n" +
			"3,cap,1,50,2020-02-03\n4,belt,1,7,2020-02-03\n4,fee,1,99,2020-02-03\n5,scarf,1,5,2020-02-03\n",
	})
	c.expect("import products --no-wait products.csv", 0, "")
	c.expect(importEvents+"--type ORDER_CREATED orders.csv", 0, "")
	c.expect("blocks add fee", 0, "")
	return c
}

func TestListsAreSetShownAndPrinted(t *testing.T) {
	c := newSales(t)
	recipe := func(command, want string) {
		t.Helper()
		if got := strings.Join(strings.Fields(c.expect(command, 0, "")), " "); !strings.Contains(got, want) {
			t.Errorf("%s: want %q in %q", command, want, got)
		}
	}
	recipe("lists", "best-sellers order=1 auto 2 - 60s public 0 popular shop auto 0")
	recipe("lists set gifts --weights order=1,cart=0.3 --half-life 7 --min-orders 2 --launched-within 30 --cache 2m --private", "gifts cart=0.3,order=1 7 2 30 days 120s private")
	recipe("lists set gifts --min-orders 0", "gifts cart=0.3,order=1 7 0 30 days 120s private")
	recipe("lists set gifts --borrow 2", "120s private 2")
	recipe("lists set gifts --weights shop --half-life auto --no-private", "gifts shop auto 0 30 days 120s public")
	recipe("lists show gifts", `set {"name":"gifts"`)
	c.expect("lists show gifts --format json", 0, `"cacheSeconds": 120`)
	c.expect("lists set gifts --half-life 0", exitUsage, "the half-life must be")
	c.expect("lists delete gifts", 0, "Deleted the list gifts")
	c.expect("lists delete popular", 0, "Reset the list popular")
	for _, command := range []string{"lists delete gifts", "lists show gifts", "top --list gifts"} {
		c.expect(command, exitFailed, `no list is called "gifts"`)
	}

	const best = "--list best-sellers --date 2020-05-03 "
	recipe("top "+best, "half-life 90 days RANK BEFORE PRODUCT NAME SCORE ORDERS IN YEAR 1 1 hat Hat 1 2 2 - scarf Scarf - - (filled)")
	if got := c.expect("top --no-fill "+best, 0, "hat"); strings.Contains(got, "scarf") {
		t.Errorf("--no-fill filled the list:\n%s", got)
	}
	c.board(best, "productId score", "hat 1")
	c.expect("top --by units "+best, exitUsage, "--list cannot be given")
	c.expect("top --no-fill", exitUsage, "--no-fill")
}

func TestAListsChangesAreShownHoweverOftenOthersChanged(t *testing.T) {
	c := newCommandLine(t, nil)
	c.expect("lists set gifts", 0, "")
	for i := range changesShown {
		c.expect(fmt.Sprint("lists set popular --min-orders ", i+1), 0, "")
	}
	if got := c.expect("lists show gifts", 0, `set {"name":"gifts"`); strings.Contains(got, "popular") {
		t.Errorf("the changes of another list are shown:\n%s", got)
	}
}

func TestASalesReportKeepsWhatSoldOutAndSQLGivesTheSame(t *testing.T) {
	manual, err := os.ReadFile("../../docs/boards.md")
	if err != nil {
		t.Fatal(err)
	}
	c := newSales(t)
	const report = thatDay + "--by revenue "
	c.board(report, "productId inStock hidden", "cap false false, hat true false, belt true true, scarf true false")
	c.expect("top "+report, 0, "(sold out)")
	c.board(report+"--include listed", "productId", "hat, scarf")
	c.board(report+"--include all", "productId", "fee, cap, hat, belt, scarf")
	c.board(report+"--category Hats --brand Acme", "productId", "hat")
	c.board(report+"--category Hats --variants apart", "productId orders", "cap 1, hat-m 1, hat-s 2")
	c.board(thatDay, "productId", "hat, scarf")

	_, query, _ := strings.Cut(string(manual), "```sql\n")
	query, _, _ = strings.Cut(query, "```")
	conn, err := pgx.Connect(t.Context(), os.Getenv("SHELFRANK_DATABASE_URL"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close(t.Context()) }()
	rows, _ := conn.Query(t.Context(), strings.ReplaceAll(query, "2026-04", "2020-02"))
	lines, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (string, error) {
		var (
			id, name               string
			orders, units, revenue float64
		)
		err := row.Scan(&id, &name, &orders, &units, &revenue)
		return strings.TrimSpace(fmt.Sprintln(id, name, orders, units, revenue)), err
	})
	if err != nil {
		t.Fatal(err)
	}
	c.board("--from 2020-02-01 --to 2020-02-15 --by revenue", "productId productName orders units revenue", strings.Join(lines, ", "))
}
