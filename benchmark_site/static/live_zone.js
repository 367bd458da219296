// Most homes are where their owner is.
const zones = document.getElementById("id_zone");
const own = Intl.DateTimeFormat().resolvedOptions().timeZone;
if ([...zones.options].some(({ value }) => value === own)) zones.value = own;
