package main

import (
	"fmt"
	"sync"
)

type Account struct {
	mu      sync.Mutex
	Name    string
	Balance int
}

// Stands in for a slow fraud check: it makes the two transfers overlap on every run.
var checked sync.WaitGroup

func transfer(from, to *Account, amount int) {
	from.mu.Lock()
	defer from.mu.Unlock()
	checked.Done()
	checked.Wait()
	to.mu.Lock()
	defer to.mu.Unlock()
	from.Balance -= amount
	to.Balance += amount
}

func main() {
	shop := &Account{Name: "shop", Balance: 100}
	buyer := &Account{Name: "buyer", Balance: 100}
	checked.Add(2)
	go transfer(shop, buyer, 5)
	transfer(buyer, shop, 30)
	fmt.Println(shop.Balance, buyer.Balance)
}
