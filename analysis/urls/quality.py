from django.urls import path

from surveys.web.routes import LazyView

PAGES = (
    ("quality/", "quality.overview", "quality"),
    ("quality/indices/", "quality.indices", "quality_indices"),
    ("quality/review/", "review.queue", "quality_review"),
    ("quality/review/<int:response_id>/", "review.person", "quality_person"),
    ("quality/rules/", "quality.rules", "quality_rules"),
    ("quality/rules/lock/", "quality.lock", "quality_lock"),
    ("quality/payment/", "quality.payment", "quality_payment"),
    ("scales/", "scales.reliability", "scales"),
    ("scales/structure/", "scales.structure", "scales_structure"),
    ("scales/items/<key:key>", "scales.scale", "scales_scale"),
)

urlpatterns = [
    path(f"studies/<slug:slug>/{route}", LazyView(f"analysis.views.{view}"), name=name)
    for route, view, name in PAGES
]
