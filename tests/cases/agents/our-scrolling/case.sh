# To reach a target we may scroll a box that a person cannot. What that moves out of sight has not gone.
. "$LIB"
b "$URL"; b click 'Slide 12'; has 'Showing 12'; lacks 'invisible|^- '
