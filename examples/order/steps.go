package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/attacca-engine/attacca/worker"
)

// details is what the steps are told, and what they answer.
type details struct {
	Customer string `json:"customer,omitempty"`
	Item     string `json:"item,omitempty"`
	Code     string `json:"code,omitempty"`
	Payment  string `json:"payment,omitempty"`
	Price    int    `json:"price,omitempty"`
}

const (
	riskLimit = 1000
	// brokeCustomer has a card that is always declined.
	brokeCustomer = "sam"
)

var (
	prices     = map[string]int{"teapot": 40}
	percentOff = map[string]int{"SPRING": 25}
)

// steps stand in for the shop's services.
var steps = map[string]func(context.Context, details) (details, error){
	"create_order": create, "pay_order": pay, "ship_order": ship,
	"check_risk": checkRisk, "redeem_coupon": redeem, "hold_stock": hold,
	"refund_order": refund, "return_coupon": returnCoupon, "release_stock": release,
}

func create(_ context.Context, in details) (details, error) {
	fmt.Println("ordered a", in.Item, "for", prices[in.Item])
	return details{Price: prices[in.Item]}, nil
}

func pay(_ context.Context, in details) (details, error) {
	if in.Customer == brokeCustomer {
		fmt.Println("the card is declined")
		return in, worker.Terminal(errors.New("the card is declined"))
	}
	fmt.Println("paid", in.Price)
	return in, nil
}

func ship(_ context.Context, in details) (details, error) {
	fmt.Println("shipped the", in.Item)
	return in, nil
}

func checkRisk(_ context.Context, in details) (details, error) {
	if in.Price > riskLimit {
		return in, fmt.Errorf("%s may not spend %d", in.Customer, in.Price)
	}
	fmt.Println("cleared", in.Customer)
	return in, nil
}

func redeem(_ context.Context, in details) (details, error) {
	off, known := percentOff[in.Code]
	if !known {
		return in, fmt.Errorf("there is no coupon %q", in.Code)
	}
	fmt.Println("redeemed", in.Code)
	return details{Price: in.Price * (100 - off) / 100}, nil
}

func hold(_ context.Context, in details) (details, error) {
	fmt.Println("held a", in.Item)
	return in, nil
}

func refund(_ context.Context, in details) (details, error) {
	fmt.Println("refunded the payment", in.Payment)
	return in, nil
}

func returnCoupon(_ context.Context, in details) (details, error) {
	fmt.Println("returned", in.Code)
	return in, nil
}

func release(_ context.Context, in details) (details, error) {
	fmt.Println("released the", in.Item)
	return in, nil
}
