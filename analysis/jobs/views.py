from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe

from analysis.jobs.health import check_health


@require_safe
def health(request: HttpRequest) -> JsonResponse:
    parts = check_health()
    states = {name: "ok" if is_up else "down" for name, is_up in parts.items()}
    return JsonResponse(states, status=200 if all(parts.values()) else 503)
