from ledger import total_cents


def test_a_month_of_sales() -> None:
    sales = ["12.50", "3.25", "40.00"] * 50 + ["19.99"] + ["7.75", "0.50"] * 50
    assert total_cents(sales) == 321_999
