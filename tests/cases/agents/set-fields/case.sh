# `set` fills, selects or checks as each field needs.
. "$LIB"
b "$URL"
b set 'Full name=Ada King' Formula=a=b+c Password=opensesame7 Arrival=2030-05-17 'Country=New Zealand' Toppings=Ham,Corn \
  Gift=on 'Gift message=yes' Insured=No Sound=off --submit
has '^changed'; has Sent; lacks opensesame7
page '[...new FormData(order).values()].join("|")' 'Ada King|a=b+c||opensesame7|2030-05-17|New Zealand||Ham|Corn|on|yes|n'
page sound.ariaChecked false
b set Street=Elm Row --in Home delivery; page '[billing.value, delivery.value].join()' ',Elm Row'
not_kept set City=Lima Country=Peru Code=12345; has '"City": a later field has reset it'; has '^not done: "Code"$'
not_kept set City=Lima Code=12345; has '"Code": the page kept "123"'

b eval 'sent.textContent = ""'
try set Formula=x Street=y Code=z --submit && fail "an ambiguous label was taken"
has cave_ambiguous_target; has '^done: "Formula"$'; has '^not done: "Street","Code",--submit$'; page sent.textContent ''
try set Gift=maybe --in form; page order.gift.checked true
try set Sound=loud && fail "a switch took a text"
has 'on or off'
b set Gift=off 'Gift message=two' --submit; page '[order.note.value, sent.textContent].join()' two,Sent
export API_TOKEN=tok=9f8e7d6c
b run 'set Formula=$API_TOKEN'; lacks 9f8e7d6c; page order.formula.value "$API_TOKEN"
b snapshot; lacks 9f8e7d6c
