// The sign-in has ended. Reloading leads to the sign-in page, but would lose what is being typed.
"use strict";

document.addEventListener("signedOut", () => {
  const fields = 'form[method="post"] :is(textarea, select, input:not([type="hidden"]))';
  if (document.querySelector(fields)) document.getElementById("signed-out").hidden = false;
  else location.reload();
});
