// HIP 5 aborts the process when a module lacks code for any of the cards that it can see. It does
// so when it starts or, if the host has started it, while the module is being loaded.
#pragma once

// Fails if there is such a card, or was when the module was loaded. It does not call HIP.
void refuse_cards_without_code();
